package dev.ringway.internal.group;

import static java.util.Objects.requireNonNull;

import dev.ringway.Blocks;
import dev.ringway.Buffer;
import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.ReduceOp;
import dev.ringway.internal.engine.Engine;
import dev.ringway.spi.Call;
import dev.ringway.spi.Operation;
import dev.ringway.spi.Work;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Makes sure, through the engine, that all ranks are in the same collective, which a native library cannot tell. Mostly it
 * is a barrier that carries the call's signature. Where the signature lacks the counts, because each is known only to its
 * two ranks, those are compared too. Owned by whoever drives the group.
 */
final class Check implements Work {
    private final Engine engine;
    private final int rank;
    private final int size;
    private final Arguments arguments;
    private final GroupCall barrier = new GroupCall();
    private final GroupCall step = new GroupCall();
    private final long[] sent;
    private final long[] wanted;
    private final long[] offered;
    private final long[] longest = new long[1];
    private final Buffer sentBuffer;
    private final Buffer offeredBuffer;
    private final Buffer longestBuffer = Buffer.of(longest);

    private Operation operation = Operation.BARRIER;
    private @Nullable Work work;

    Check(Engine engine, int rank, int size) {
        this.engine = engine;
        this.rank = rank;
        this.size = size;
        this.arguments = new Arguments(rank, size);
        this.sent = new long[size];
        this.wanted = new long[size];
        this.offered = new long[size];
        this.sentBuffer = Buffer.of(sent);
        this.offeredBuffer = Buffer.of(offered);
        barrier.keep();
    }

    /** Returns whether a call has counts that only the two ranks of each pair know. */
    static boolean hasPairwiseCounts(Call call) {
        return call.isUneven()
                && call.operation() != Operation.ALL_GATHER
                && call.operation() != Operation.REDUCE_SCATTER;
    }

    Work start(GroupCall call) {
        if (!hasPairwiseCounts(call)) {
            barrier.signature = call.signature();
            return engine.start(barrier);
        }
        operation = call.operation();
        longest[0] = 0;
        for (int peer = 0; peer < size; peer++) {
            sent[peer] = countWith(peer, call, call.in(), call.inBlocks(), operation.cutsInput());
            wanted[peer] = countWith(peer, call, call.out(), call.outBlocks(), operation.cutsOutput());
            longest[0] = Math.max(longest[0], sent[peer]);
        }
        arguments.collective(step, Operation.ALL_TO_ALL, sentBuffer, null, offeredBuffer, null, false, null, 0);
        step.signature = call.signature();
        work = engine.start(step);
        return this;
    }

    private static long countWith(int peer, Call call, @Nullable Buffer buffer, @Nullable Blocks blocks, boolean cut) {
        if (cut) {
            return blocks == null ? 0 : blocks.count(peer);
        }
        return buffer != null && peer == call.peer() ? buffer.count() : 0;
    }

    /** Returns the longest block that any rank sends, after the check of a call with pairwise counts. */
    long longest() {
        return longest[0];
    }

    @Override
    public Progress advance() {
        Progress progress = requireNonNull(work).advance();
        if (progress != Progress.DONE || step.operation == Operation.ALL_REDUCE) {
            return progress;
        }
        int peer = Arrays.mismatch(offered, wanted);
        if (peer >= 0) {
            throw new CollectiveException(
                    Reason.MISMATCH,
                    List.of(rank, peer),
                    "in " + operation.methodName() + ", rank " + peer + " sends " + offered[peer] + " elements to rank "
                            + rank + ", which expects " + wanted[peer],
                    null);
        }
        // This second step also holds every rank back until all have found their counts right.
        arguments.collective(
                step, Operation.ALL_REDUCE, longestBuffer, null, longestBuffer, null, false, ReduceOp.MAX, 0);
        work = engine.start(step);
        return Progress.MOVED;
    }

    @Override
    public List<Integer> awaited() {
        return requireNonNull(work).awaited();
    }
}
