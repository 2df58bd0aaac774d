package dev.ringway.internal.group;

import static java.util.Objects.requireNonNull;

import dev.ringway.Blocks;
import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.internal.call.ArgumentChecker;
import dev.ringway.internal.call.GroupCall;
import dev.ringway.internal.call.Purpose;
import dev.ringway.spi.Operation;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Implements the collectives on byte arrays of unknown length. Each exchanges the lengths first, and then the bytes.
 */
final class ByteCollectives {
    private static final int MAX_BYTES = Integer.MAX_VALUE - 8;

    /** Runs a collective on behalf of another method, and returns its number. */
    interface Runner {
        long run(Purpose purpose, Consumer<GroupCall> filler);
    }

    private final int rank;
    private final int size;
    private final ArgumentChecker arguments;
    private final Runner runner;

    ByteCollectives(int rank, int size, Runner runner) {
        this.rank = rank;
        this.size = size;
        this.arguments = new ArgumentChecker(rank, size);
        this.runner = runner;
    }

    private void even(Purpose purpose, Operation operation, @Nullable Buffer in, Buffer out, int root) {
        runner.run(purpose, call -> arguments.collective(call, operation, in, null, out, null, false, null, root));
    }

    private void uneven(
            Purpose purpose,
            Operation operation,
            Buffer in,
            @Nullable Blocks inBlocks,
            Buffer out,
            @Nullable Blocks outBlocks,
            int root) {
        runner.run(
                purpose, call -> arguments.collective(call, operation, in, inBlocks, out, outBlocks, true, null, root));
    }

    byte[] broadcast(byte @Nullable [] bytes, int root) {
        boolean isRoot = rank == root;
        if (isRoot && bytes == null) {
            throw new IllegalArgumentException("broadcastBytes on rank " + root + ": the root's bytes are null");
        }
        int[] length = {isRoot ? requireNonNull(bytes).length : 0};
        even(Purpose.BROADCAST_BYTES, Operation.BROADCAST, null, Buffer.of(length), root);
        byte[] result = isRoot ? requireNonNull(bytes) : new byte[length[0]];
        even(Purpose.BROADCAST_BYTES, Operation.BROADCAST, null, Buffer.of(result), root);
        return result;
    }

    List<byte[]> allGather(Purpose purpose, byte[] bytes) {
        long[] lengths = new long[size];
        even(purpose, Operation.ALL_GATHER, Buffer.of(new long[] {bytes.length}), Buffer.of(lengths), 0);
        Blocks blocks = Blocks.of(lengths);
        if (blocks.extent() > MAX_BYTES) {
            throw new IllegalArgumentException("allGatherBytes would gather " + blocks.extent()
                    + " bytes, and its limit is " + MAX_BYTES + "; use allGather with Blocks");
        }
        Buffer all = room(blocks);
        uneven(purpose, Operation.ALL_GATHER, Buffer.of(bytes), null, all, blocks, 0);
        return split(all, blocks);
    }

    List<byte[]> gather(byte[] bytes, int root) {
        long[] lengths = new long[size];
        even(Purpose.GATHER_BYTES, Operation.GATHER, Buffer.of(new long[] {bytes.length}), Buffer.of(lengths), root);
        Blocks blocks = Blocks.of(lengths);
        Buffer all = room(blocks);
        uneven(Purpose.GATHER_BYTES, Operation.GATHER, Buffer.of(bytes), null, all, blocks, root);
        return rank == root ? split(all, blocks) : List.of();
    }

    byte[] scatter(@Nullable List<byte[]> parts, int root) {
        List<byte[]> given = rank == root ? checked("scatterBytes", parts) : Collections.nCopies(size, new byte[0]);
        long[] lengths = lengthsOf(given);
        long[] own = new long[1];
        Buffer all = join(given, Blocks.of(lengths));
        even(Purpose.SCATTER_BYTES, Operation.SCATTER, Buffer.of(lengths), Buffer.of(own), root);
        byte[] result = new byte[(int) own[0]];
        uneven(Purpose.SCATTER_BYTES, Operation.SCATTER, all, Blocks.of(lengths), Buffer.of(result), null, root);
        return result;
    }

    List<byte[]> allToAll(@Nullable List<byte[]> parts) {
        List<byte[]> given = checked("allToAllBytes", parts);
        long[] sent = lengthsOf(given);
        long[] received = new long[size];
        Buffer in = join(given, Blocks.of(sent));
        even(Purpose.ALL_TO_ALL_BYTES, Operation.ALL_TO_ALL, Buffer.of(sent), Buffer.of(received), 0);
        Blocks blocks = Blocks.of(received);
        Buffer out = room(blocks);
        uneven(Purpose.ALL_TO_ALL_BYTES, Operation.ALL_TO_ALL, in, Blocks.of(sent), out, blocks, 0);
        return split(out, blocks);
    }

    private List<byte[]> checked(String method, @Nullable List<byte[]> parts) {
        if (parts == null || parts.size() != size || parts.stream().anyMatch(Objects::isNull)) {
            throw new IllegalArgumentException(
                    method + " on rank " + rank + ": it needs an array for each of the " + size + " ranks, but "
                            + (parts == null
                                    ? "the list is null"
                                    : parts.size() != size ? "the list has " + parts.size() : "one is null"));
        }
        return parts;
    }

    private static long[] lengthsOf(List<byte[]> parts) {
        return parts.stream().mapToLong(part -> part.length).toArray();
    }

    /** Returns memory for all blocks, which together may be more than an array holds. */
    private static Buffer room(Blocks blocks) {
        return blocks.extent() <= MAX_BYTES
                ? Buffer.of(new byte[(int) blocks.extent()])
                : Buffer.of(Arena.ofAuto().allocate(blocks.extent()), DataType.INT8);
    }

    private static Buffer join(List<byte[]> parts, Blocks blocks) {
        Buffer all = room(blocks);
        int index = 0;
        for (byte[] part : parts) {
            MemorySegment.copy(part, 0, all.segment(), ValueLayout.JAVA_BYTE, blocks.offset(index++), part.length);
        }
        return all;
    }

    private List<byte[]> split(Buffer all, Blocks blocks) {
        return IntStream.range(0, size)
                .mapToObj(from -> all.segment()
                        .asSlice(blocks.offset(from), blocks.count(from))
                        .toArray(ValueLayout.JAVA_BYTE))
                .toList();
    }
}
