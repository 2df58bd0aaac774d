package dev.ringway.internal.transport.tcp;

import dev.ringway.internal.spi.Lane;
import dev.ringway.internal.spi.Transport;
import dev.ringway.internal.support.ByteStream;
import java.util.function.Supplier;

/** Makes a lane from the connection on which the two ranks negotiated it. */
public final class TcpTransport implements Transport {
    @Override
    public String name() {
        return "tcp";
    }

    @Override
    public PendingLane offer(Peer peer) {
        return new End(peer.rank());
    }

    @Override
    public PendingLane accept(Peer peer, byte[] parameters) {
        return new End(peer.rank());
    }

    private record End(int peer) implements PendingLane {
        @Override
        public byte[] parameters() {
            return new byte[0];
        }

        @Override
        public Lane complete(byte[] otherParameters, Supplier<ByteStream> socket) {
            return new TcpLane(socket.get(), peer);
        }
    }
}
