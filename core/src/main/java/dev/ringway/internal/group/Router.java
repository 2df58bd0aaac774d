package dev.ringway.internal.group;

import static java.util.Objects.requireNonNull;

import dev.ringway.Buffer;
import dev.ringway.internal.backend.InnerCall;
import dev.ringway.internal.backend.LastCall;
import dev.ringway.internal.engine.Engine;
import dev.ringway.spi.Backend;
import dev.ringway.spi.Call;
import dev.ringway.spi.Operation;
import dev.ringway.spi.Work;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Sends a call to the back end that was asked for, or to the engine if that lacks it. A native library cannot tell that
 * ranks disagree, so the engine first runs a {@link Check}. Nor can it match messages as the API promises, so the engine
 * does, and hands over the elements of the long ones. Owned by whoever drives the group.
 */
final class Router implements Backend, Work {
    final Backend chosen;

    private final Engine engine;
    private final Check check;
    private final Forecast forecast = new Forecast();

    private final LastCall last = new LastCall();
    private boolean supported;
    private boolean unchecked;

    private @Nullable GroupCall unstarted;
    private boolean undecided;
    private @Nullable Work work;

    Router(Engine engine, Backend chosen, Check check) {
        this.engine = engine;
        this.chosen = chosen;
        this.check = check;
        engine.use(this::carry);
    }

    @Override
    public Work start(Call call) {
        if (Check.hasPairwiseCounts(call)) {
            return startAfterCheck(call, true);
        }
        if (!call.operation().isCollective()) {
            return engine.start(call);
        }
        if (!last.isRepeatedBy(InnerCall.of(call))) {
            supported = chosen.supports(call);
            unchecked = supported && chosen.startsUnchecked(call);
        }
        return supported ? startChecked(call, unchecked) : engine.start(call);
    }

    /** Starts a collective in the chosen back end, once no rank can be in another one there. */
    Work startChecked(Call call) {
        return startChecked(call, chosen.startsUnchecked(call));
    }

    private Work startChecked(Call call, boolean mayGoAhead) {
        return forecast.foresaw((GroupCall) call) && mayGoAhead ? chosen.start(call) : startAfterCheck(call, false);
    }

    private Work startAfterCheck(Call call, boolean askLater) {
        unstarted = (GroupCall) call;
        undecided = askLater;
        work = check.start(unstarted);
        return this;
    }

    @Override
    public Progress advance() {
        Progress progress = requireNonNull(work).advance();
        GroupCall call = unstarted;
        if (progress != Progress.DONE || call == null) {
            return progress;
        }
        unstarted = null;
        work = undecided ? startCounted(call) : chosen.start(call);
        return work.advance() == Progress.DONE ? Progress.DONE : Progress.MOVED;
    }

    /** Starts a call whose longest block has only now become known to all ranks. */
    private Work startCounted(GroupCall call) {
        call.count = check.longest();
        if (chosen.supports(call)) {
            return chosen.start(call);
        }
        call.count = 0;
        return engine.start(call);
    }

    private @Nullable Work carry(Operation operation, Buffer elements, int peer, long number) {
        GroupCall call = new GroupCall();
        call.operation = operation;
        call.type = elements.type();
        call.count = elements.count();
        call.in = operation == Operation.SEND ? elements : null;
        call.out = operation == Operation.SEND ? null : elements;
        call.peer = peer;
        call.tag = (int) number & Integer.MAX_VALUE;
        return chosen.supports(call) ? chosen.start(call) : null;
    }

    @Override
    public List<Integer> awaited() {
        return requireNonNull(work).awaited();
    }

    @Override
    public boolean poll() {
        boolean moved = engine.poll();
        return chosen.poll() || moved;
    }

    @Override
    public void abort() {
        engine.abort();
        chosen.abort();
    }

    @Override
    public void close() {
        try (engine) {
            chosen.close();
        }
    }
}
