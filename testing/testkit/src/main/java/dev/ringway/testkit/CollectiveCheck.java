package dev.ringway.testkit;

import static java.util.Objects.requireNonNullElse;

import dev.ringway.Collectives;
import dev.ringway.Group;
import dev.ringway.ReduceOp;
import dev.ringway.spi.Operation;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Runs one {@link Case} on one rank, and checks its output, its input and the memory round them. */
final class CollectiveCheck {
    private final Group group;
    private final Case call;
    private final Operation operation;
    private final int rank;
    private final int size;
    private final int root;
    private final SplittableRandom choices;

    CollectiveCheck(Group group, Case call) {
        this.group = group;
        this.call = call;
        this.operation = call.operation();
        this.rank = group.rank();
        this.size = group.size();
        this.root = call.root(size);
        this.choices = new SplittableRandom(call.seed() * 8191 + rank);
    }

    /**
     * Runs the case.
     *
     * @param ordered a form of the blocking calls to use in their place, or null
     */
    void run(List<Memory> memories, @Nullable Collectives ordered) {
        boolean gives = operation != Operation.SCATTER && operation != Operation.BROADCAST
                ? operation != Operation.BARRIER
                : rank == root;
        boolean gets = operation != Operation.BARRIER
                && (rank == root || (operation != Operation.GATHER && operation != Operation.REDUCE));
        boolean inPlace =
                operation == Operation.BROADCAST || (gives && gets && call.isSymmetric() && choices.nextBoolean());
        boolean scattered = call.uneven() && choices.nextBoolean();
        ExpectedBuffer in = image(operation.cutsInput(), to -> call.count(rank, to), scattered);
        ExpectedBuffer out = image(operation.cutsOutput(), from -> call.count(from, rank), scattered);
        if (inPlace) {
            in = operation.cutsInput() ? in : out;
            out = in;
        }
        boolean inIsBlock = inPlace && operation.cutsOutput() && !operation.cutsInput();
        boolean outIsBlock = inPlace && operation.cutsInput() && !operation.cutsOutput();
        for (int to = 0; gives && to < (operation.cutsInput() ? size : 1); to++) {
            in.give(inIsBlock ? rank : to, data(rank, to));
        }
        boolean untouched =
                operation == Operation.EXCLUSIVE_SCAN && rank == 0 && call.kind() == ReduceOp.Kind.USER_DEFINED;
        for (int from = 0; gets && !untouched && from < (operation.cutsOutput() ? size : 1); from++) {
            out.expect(outIsBlock ? rank : from, result(from));
        }
        Memory inMemory = memories.get(choices.nextInt(memories.size()));
        Memory outMemory =
                inPlace || choices.nextInt(3) > 0 ? inMemory : memories.get(choices.nextInt(memories.size()));
        try (Memory.Held heldIn = in.hold(inMemory, group);
                Memory.Held heldOut = inPlace ? heldIn : out.hold(outMemory, group)) {
            Forms.Arguments arguments = new Forms.Arguments(
                    inIsBlock ? in.block(heldIn, rank) : in.whole(heldIn),
                    in.blocks,
                    outIsBlock ? out.block(heldOut, rank) : out.whole(heldOut),
                    out.blocks,
                    call.op(rank),
                    root);
            boolean async = choices.nextInt(4) == 0 && ordered == null;
            if (async) {
                Forms.start(group.async(), operation, call.uneven(), arguments).await();
            } else {
                Forms.call(requireNonNullElse(ordered, group), operation, call.uneven(), arguments);
            }
            String context = " on rank " + rank + " of " + size + " in " + call + ", root " + root
                    + (inPlace ? ", in place" : "") + (async ? ", async" : "") + ", " + inMemory + " to " + outMemory;
            verify(out, heldOut, "the output is wrong" + context);
            verify(in, heldIn, "the input was changed" + context);
        }
    }

    private void verify(ExpectedBuffer image, Memory.Held held, String complaint) {
        // A native library may divide each term rather than the sum.
        String difference = image.difference(
                held,
                call.kind() != null && call.kind() != ReduceOp.Kind.USER_DEFINED,
                call.kind() == ReduceOp.Kind.AVERAGE ? 2 : 0);
        if (difference != null) {
            throw new AssertionError(complaint + ": " + difference);
        }
    }

    private ExpectedBuffer image(boolean cut, IntToLongFunction countWith, boolean scattered) {
        return new ExpectedBuffer(
                call.type(),
                cut
                        ? IntStream.range(0, size).mapToLong(countWith).toArray()
                        : new long[] {countWith.applyAsLong(rank)},
                cut && scattered);
    }

    private Numbers data(int from, int to) {
        int block = operation.cutsInput() ? to : 0;
        return Oracle.data(call.type(), call.kind(), call.seed() * 4099 + block, from, size, call.count(from, to));
    }

    private Numbers result(int from) {
        ReduceOp.Kind kind = call.kind();
        if (kind == null) {
            return data(operation.cutsOutput() ? from : root, rank);
        }
        int terms = operation == Operation.SCAN ? rank + 1 : operation == Operation.EXCLUSIVE_SCAN ? rank : size;
        return Oracle.fold(
                call.type(),
                kind,
                IntStream.range(0, terms).mapToObj(term -> data(term, rank)).toList(),
                call.count(rank, rank));
    }
}
