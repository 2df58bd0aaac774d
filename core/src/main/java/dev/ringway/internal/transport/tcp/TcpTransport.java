package dev.ringway.internal.transport.tcp;

import dev.ringway.internal.transport.Lane;
import dev.ringway.internal.transport.Transport;
import java.nio.channels.SocketChannel;
import java.util.function.Supplier;

/** Makes a lane of the very connection on which the two ranks agreed to have one. */
public final class TcpTransport implements Transport {
    @Override
    public String name() {
        return "tcp";
    }

    @Override
    public Proposal offer(Peer peer) {
        return new End(peer.rank());
    }

    @Override
    public Proposal accept(Peer peer, byte[] terms) {
        return new End(peer.rank());
    }

    private record End(int peer) implements Proposal {
        @Override
        public byte[] terms() {
            return new byte[0];
        }

        @Override
        public Lane settle(byte[] otherTerms, Supplier<SocketChannel> socket) {
            return new TcpLane(socket.get(), peer);
        }
    }
}
