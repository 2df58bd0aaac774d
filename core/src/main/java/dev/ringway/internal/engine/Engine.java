package dev.ringway.internal.engine;

import dev.ringway.internal.call.GroupCall;
import dev.ringway.internal.config.Settings;
import dev.ringway.internal.engine.algorithm.AlgorithmSelector;
import dev.ringway.internal.engine.message.Mailbox;
import dev.ringway.internal.kernel.Reducer;
import dev.ringway.internal.transport.Lanes;
import java.lang.foreign.Arena;
import java.util.function.LongSupplier;

/**
 * The built-in back end of one rank: its planner, executor and mailbox, and their memory. Owned by the driving thread.
 */
public final class Engine implements AutoCloseable {
    /**
     * The engine's settings.
     *
     * @param reproducible whether floats are reduced in rank order
     * @param eagerLimit the longest message that is sent before its receive is posted
     * @param singleCopy when a peer may be asked to have the kernel copy a long block
     * @param clock gives nanoseconds, for measuring whether that is faster
     */
    public record Options(
            AlgorithmSelector selector,
            boolean reproducible,
            long eagerLimit,
            Settings.SingleCopy singleCopy,
            LongSupplier clock) {}

    private final Arena arena = Arena.ofShared();
    private final Lanes collectiveLanes;
    private final Lanes messageLanes;
    private final Planner planner;
    private final Executor executor;
    private final Mailbox mailbox;
    private boolean aborted;

    public Engine(int rank, Options options, Lanes collectiveLanes, Lanes messageLanes) {
        int size = options.selector().costs().topology().size();
        Scratch scratch = new Scratch(arena);
        TileArithmetic arithmetic = new TileArithmetic(rank, size, arena);
        this.collectiveLanes = collectiveLanes;
        this.messageLanes = messageLanes;
        this.planner = new Planner(rank, options, scratch, arithmetic);
        this.executor = new Executor(rank, collectiveLanes, scratch, arithmetic, new Reducer(arena));
        this.mailbox = new Mailbox(rank, size, messageLanes, options.eagerLimit());
    }

    /**
     * Fills in a schedule for the shape of a collective on host buffers. The executor must not be running that
     * schedule.
     */
    public void prepare(GroupCall call, Schedule schedule) {
        planner.prepare(call, schedule);
    }

    public Executor executor() {
        return executor;
    }

    public Mailbox mailbox() {
        return mailbox;
    }

    /** Gives up every call in progress, so that no peer goes on reading this rank's buffers. */
    public void abort() {
        aborted = true;
        collectiveLanes.revoke();
        messageLanes.revoke();
    }

    @Override
    public void close() {
        try (arena) {
            if (!aborted) {
                mailbox.warnOfUnreceived();
            }
        }
    }
}
