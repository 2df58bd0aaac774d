package dev.ringway.ofi.connection;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.ringway.ofi.binding.FabricException;
import dev.ringway.ofi.binding.FabricException.Origin;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * What the two ends of a connection tell each other as it opens.
 *
 * @param name the process and its host, for messages
 * @param reachesGpus whether its buffers may be in GPU memory
 * @param addresses one for each rail
 */
record EndpointDescription(String name, boolean reachesGpus, List<byte[]> addresses) {
    private static final int MAX_NAME_CHARACTERS = 100;

    byte[] toBytes() {
        ByteBuffer out = ByteBuffer.allocate(ControlPacket.MAX_BODY_BYTES);
        out.put((byte) (reachesGpus ? 1 : 0)).put((byte) addresses.size());
        addresses.forEach(address -> out.put((byte) address.length).put(address));
        out.put(name.substring(0, Math.min(name.length(), MAX_NAME_CHARACTERS)).getBytes(US_ASCII));
        return Arrays.copyOf(out.array(), out.position());
    }

    static EndpointDescription of(byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        try {
            boolean reachesGpus = in.get() != 0;
            List<byte[]> addresses = new ArrayList<>();
            for (int rails = Math.max(1, in.get()); rails > 0; rails--) {
                addresses.add(new byte[Byte.toUnsignedInt(in.get())]);
                in.get(addresses.getLast());
            }
            return new EndpointDescription(US_ASCII.decode(in).toString(), reachesGpus, addresses);
        } catch (BufferUnderflowException e) {
            throw new FabricException(Origin.PEER, "its description is cut short");
        }
    }
}
