package dev.ringway.internal.engine;

import dev.ringway.internal.algorithm.Chooser;
import dev.ringway.internal.backend.InnerCall;
import dev.ringway.internal.transport.Lanes;
import dev.ringway.spi.Backend;
import dev.ringway.spi.Call;
import dev.ringway.spi.Work;
import java.lang.foreign.Arena;

/** The built-in back end of one rank. Owned by whoever drives the group. */
public final class Engine implements Backend {
    /** The largest {@code eagerLimit}. */
    public static final long MOST_EAGER_BYTES = 32 << 20;

    /**
     * How the engine works.
     *
     * @param reproducible whether floats are reduced in rank order
     * @param eagerLimit the longest message that is sent before its receive is posted
     * @param crowded whether ranks outnumber the host's CPUs, so that waiting for a reader is waiting for the scheduler
     */
    public record Options(Chooser chooser, boolean reproducible, long eagerLimit, boolean crowded) {}

    private final Arena arena = Arena.ofShared();
    private final Lanes collectiveLanes;
    private final Lanes messageLanes;
    private final Executor executor;
    private final Mailbox mailbox;

    public Engine(int rank, Options options, Lanes collectiveLanes, Lanes messageLanes) {
        this.collectiveLanes = collectiveLanes;
        this.messageLanes = messageLanes;
        int size = options.chooser().costs().topology().size();
        this.executor = new Executor(rank, options, collectiveLanes, arena);
        this.mailbox = new Mailbox(rank, size, messageLanes, options.eagerLimit(), arena);
    }

    /** Has the elements of long messages go another way from now on. */
    public void use(Carrier carrier) {
        mailbox.use(carrier);
    }

    @Override
    public Work start(Call call) {
        if (!call.operation().isCollective()) {
            return mailbox.start(call);
        }
        executor.start(InnerCall.of(call));
        return executor;
    }

    @Override
    public boolean poll() {
        return mailbox.poll();
    }

    @Override
    public void abort() {
        collectiveLanes.revoke();
        messageLanes.revoke();
    }

    @Override
    public void close() {
        arena.close();
    }
}
