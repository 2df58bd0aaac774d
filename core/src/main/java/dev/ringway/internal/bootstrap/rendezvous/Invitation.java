package dev.ringway.internal.bootstrap.rendezvous;

import dev.ringway.internal.support.net.Handshake;
import dev.ringway.internal.support.net.WireReader;
import dev.ringway.internal.support.net.WireWriter;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * Tells the other ranks where rank 0 listens, or later another member, and which job it belongs to.
 *
 * @param token the job's secret, or nothing where the channel is not private and each rank has the secret already
 * @param addresses rank 0's addresses, best first
 */
public record Invitation(long job, String token, String hostId, List<InetAddress> addresses, int port) {
    /** Returns whether the job listens on loopback alone. */
    public boolean isLocal() {
        return addresses.size() == 1 && addresses.getFirst().isLoopbackAddress();
    }

    public byte[] toBytes() {
        return new WireWriter()
                .put(Handshake.VERSION)
                .put(job)
                .put(token)
                .put(hostId)
                .put(addresses, (address, out) -> out.put(address))
                .put(port)
                .toBytes();
    }

    public static Invitation of(byte[] bytes) throws IOException {
        WireReader in = new WireReader(ByteBuffer.wrap(bytes));
        Handshake.requireVersion(in.getInt());
        return new Invitation(
                in.getLong(), in.getString(), in.getString(), in.getList(WireReader::getAddress), in.getInt() & 0xFFFF);
    }

    @Override
    public String toString() {
        return "port " + port + " of "
                + addresses.stream().map(InetAddress::getHostAddress).toList();
    }
}
