package dev.ringway.internal.dispatch;

import static java.util.Objects.requireNonNull;

import dev.ringway.Blocks;
import dev.ringway.Buffer;
import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.ReduceOp;
import dev.ringway.internal.call.ArgumentChecker;
import dev.ringway.internal.call.GroupCall;
import dev.ringway.internal.engine.Engine;
import dev.ringway.internal.engine.Schedule;
import dev.ringway.spi.Call;
import dev.ringway.spi.Operation;
import dev.ringway.spi.Work;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Makes sure, through the engine, that all ranks are in the same collective. Usually this is a barrier that carries the
 * call's signature. Counts that only the two ranks of a pair know are not in the signature, so they are exchanged and
 * compared instead. Owned by the driving thread.
 */
final class SignatureCheck implements Work {
    /** One of the check's own collectives, which always runs on the same buffers. */
    private final class OwnCall {
        final GroupCall call = new GroupCall();
        private @Nullable Schedule schedule;

        Work start(long callSignature) {
            if (schedule == null) {
                schedule = new Schedule();
                engine.prepare(call, schedule);
            }
            call.setSignature(callSignature);
            return engine.executor().start(call, schedule);
        }
    }

    private final Engine engine;
    private final int rank;
    private final long[] sent;
    private final long[] expected;
    private final long[] announced;
    private final long[] longest = new long[1];
    private final OwnCall barrier = new OwnCall();
    private final OwnCall exchangeCounts = new OwnCall();
    private final OwnCall findLongest = new OwnCall();

    private Operation operation = Operation.BARRIER;
    private long signature;
    private boolean countsCompared;
    private @Nullable Work work;

    SignatureCheck(Engine engine, int rank, int size) {
        this.engine = engine;
        this.rank = rank;
        this.sent = new long[size];
        this.expected = new long[size];
        this.announced = new long[size];
        ArgumentChecker arguments = new ArgumentChecker(rank, size);
        arguments.barrier(barrier.call);
        arguments.collective(
                exchangeCounts.call,
                Operation.ALL_TO_ALL,
                Buffer.of(sent),
                null,
                Buffer.of(announced),
                null,
                false,
                null,
                0);
        arguments.allReduce(findLongest.call, Buffer.of(longest), Buffer.of(longest), ReduceOp.MAX);
    }

    Work start(GroupCall call) {
        if (!call.hasPairwiseCounts()) {
            return barrier.start(call.signature());
        }
        operation = call.operation();
        signature = call.signature();
        countsCompared = false;
        longest[0] = 0;
        for (int peer = 0; peer < sent.length; peer++) {
            sent[peer] = countWith(peer, call, call.in(), call.inBlocks(), operation.cutsInput());
            expected[peer] = countWith(peer, call, call.out(), call.outBlocks(), operation.cutsOutput());
            longest[0] = Math.max(longest[0], sent[peer]);
        }
        work = exchangeCounts.start(signature);
        return this;
    }

    private static long countWith(int peer, Call call, @Nullable Buffer buffer, @Nullable Blocks blocks, boolean cut) {
        if (cut) {
            return blocks == null ? 0 : blocks.count(peer);
        }
        return buffer != null && peer == call.peer() ? buffer.count() : 0;
    }

    /** Returns the longest block that any rank sends, after the check of a call with pairwise counts. */
    long longestBlock() {
        return longest[0];
    }

    @Override
    public Progress advance() {
        Progress progress = requireNonNull(work).advance();
        if (progress != Progress.DONE || countsCompared) {
            return progress;
        }
        int peer = Arrays.mismatch(announced, expected);
        if (peer >= 0) {
            throw new CollectiveException(
                    Reason.MISMATCH,
                    List.of(rank, peer),
                    "in " + operation.methodName() + ", rank " + peer + " sends " + announced[peer]
                            + " elements to rank " + rank + ", which expects " + expected[peer],
                    null);
        }
        // This second step also holds every rank back until all have found their counts right.
        countsCompared = true;
        work = findLongest.start(signature);
        return Progress.MOVED;
    }

    @Override
    public List<Integer> awaited() {
        return requireNonNull(work).awaited();
    }
}
