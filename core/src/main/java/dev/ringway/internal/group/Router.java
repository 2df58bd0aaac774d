package dev.ringway.internal.group;

import static java.util.Objects.requireNonNull;

import dev.ringway.internal.engine.Engine;
import dev.ringway.spi.Backend;
import dev.ringway.spi.Call;
import dev.ringway.spi.Work;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Sends a call to the back end that was asked for, or to the engine if that lacks it. A native library cannot tell that
 * ranks disagree, so the engine first runs a {@link Check}. Owned by whoever drives the group.
 */
final class Router implements Backend, Work {
    final Backend chosen;

    private final Engine engine;
    private final Check check;

    private @Nullable Call unstarted;
    private @Nullable Work work;

    Router(Engine engine, Backend chosen, Check check) {
        this.engine = engine;
        this.chosen = chosen;
        this.check = check;
    }

    @Override
    public Work start(Call call) {
        if (!chosen.supports(call)) {
            return engine.start(call);
        }
        return call.operation().isCollective() ? startChecked(call) : chosen.start(call);
    }

    /** Starts a collective in the chosen back end, once all ranks are known to be in it. */
    Work startChecked(Call call) {
        unstarted = call;
        work = check.start(call);
        return this;
    }

    @Override
    public Progress advance() {
        Progress progress = requireNonNull(work).advance();
        Call call = unstarted;
        if (progress != Progress.DONE || call == null) {
            return progress;
        }
        unstarted = null;
        work = chosen.start(call);
        return work.advance() == Progress.DONE ? Progress.DONE : Progress.MOVED;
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
