package dev.ringway.internal.group;

import static java.util.Objects.requireNonNull;

import dev.ringway.Blocks;
import dev.ringway.Buffer;
import dev.ringway.internal.call.Purpose;
import dev.ringway.spi.Operation;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Implements the collectives on byte arrays of unknown length. Each exchanges the lengths first, and then the bytes.
 */
record ByteCollectives(int rank, int size, Runner runner) {
    private static final int MAX_BYTES = Integer.MAX_VALUE - 8;

    /** Runs a collective on behalf of another method. */
    interface Runner {
        long collective(
                Purpose purpose,
                Operation operation,
                @Nullable Buffer in,
                @Nullable Buffer out,
                @Nullable Blocks outBlocks,
                int root);
    }

    byte[] broadcast(byte @Nullable [] bytes, int root) {
        boolean isRoot = rank == root;
        if (isRoot && bytes == null) {
            throw new IllegalArgumentException("broadcastBytes on rank " + root + ": the root's bytes are null");
        }
        int[] length = {isRoot ? requireNonNull(bytes).length : 0};
        runner.collective(Purpose.BROADCAST_BYTES, Operation.BROADCAST, null, Buffer.of(length), null, root);
        byte[] result = isRoot ? requireNonNull(bytes) : new byte[length[0]];
        runner.collective(Purpose.BROADCAST_BYTES, Operation.BROADCAST, null, Buffer.of(result), null, root);
        return result;
    }

    List<byte[]> allGather(Purpose purpose, byte[] bytes) {
        long[] lengths = new long[size];
        runner.collective(
                purpose, Operation.ALL_GATHER, Buffer.of(new long[] {bytes.length}), Buffer.of(lengths), null, 0);
        Blocks blocks = Blocks.of(lengths);
        if (blocks.extent() > MAX_BYTES) {
            throw new IllegalArgumentException("allGatherBytes would gather " + blocks.extent()
                    + " bytes, and its limit is " + MAX_BYTES + "; use allGather with Blocks");
        }
        byte[] all = new byte[(int) blocks.extent()];
        runner.collective(purpose, Operation.ALL_GATHER, Buffer.of(bytes), Buffer.of(all), blocks, 0);
        return IntStream.range(0, size)
                .mapToObj(from -> Arrays.copyOfRange(
                        all, (int) blocks.offset(from), (int) (blocks.offset(from) + blocks.count(from))))
                .toList();
    }
}
