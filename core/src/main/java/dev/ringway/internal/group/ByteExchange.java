package dev.ringway.internal.group;

import static java.util.Objects.requireNonNull;

import dev.ringway.Blocks;
import dev.ringway.Buffer;
import dev.ringway.spi.Operation;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The collectives on bytes whose lengths the receivers do not know. Each is two calls: the lengths, then the bytes. */
record ByteExchange(LiveGroup group) {
    private static final int MOST_BYTES = Integer.MAX_VALUE - 8;

    byte[] broadcast(byte @Nullable [] bytes, int root) {
        boolean isRoot = group.rank() == root;
        if (isRoot && bytes == null) {
            throw new IllegalArgumentException("broadcastBytes on rank " + root + ": the root's bytes are null");
        }
        int[] length = {isRoot ? requireNonNull(bytes).length : 0};
        group.collective(Purpose.BROADCAST_BYTES, Operation.BROADCAST, null, Buffer.of(length), null, root);
        byte[] result = isRoot ? requireNonNull(bytes) : new byte[length[0]];
        group.collective(Purpose.BROADCAST_BYTES, Operation.BROADCAST, null, Buffer.of(result), null, root);
        return result;
    }

    List<byte[]> allGather(byte[] bytes) {
        long[] lengths = new long[group.size()];
        group.collective(
                Purpose.ALL_GATHER_BYTES,
                Operation.ALL_GATHER,
                Buffer.of(new long[] {bytes.length}),
                Buffer.of(lengths),
                null,
                0);
        Blocks blocks = Blocks.of(lengths);
        if (blocks.extent() > MOST_BYTES) {
            throw new IllegalArgumentException("allGatherBytes would gather " + blocks.extent()
                    + " bytes, and its limit is " + MOST_BYTES + "; use allGather with Blocks");
        }
        byte[] all = new byte[(int) blocks.extent()];
        group.collective(Purpose.ALL_GATHER_BYTES, Operation.ALL_GATHER, Buffer.of(bytes), Buffer.of(all), blocks, 0);
        return IntStream.range(0, group.size())
                .mapToObj(rank -> Arrays.copyOfRange(
                        all, (int) blocks.offset(rank), (int) (blocks.offset(rank) + blocks.count(rank))))
                .toList();
    }
}
