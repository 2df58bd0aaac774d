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
 * ranks disagree, so the engine first passes the call's signature round as a barrier. Owned by whoever drives the group.
 */
final class Router implements Backend, Work {
    private final Engine engine;
    private final Backend chosen;
    private final GroupCall check = new GroupCall();

    private @Nullable Call unstarted;
    private @Nullable Work work;

    Router(Engine engine, Backend chosen) {
        this.engine = engine;
        this.chosen = chosen;
    }

    @Override
    public Work start(Call call) {
        if (!chosen.supports(call)) {
            return engine.start(call);
        }
        if (!call.operation().isCollective()) {
            return chosen.start(call);
        }
        check.signature = call.signature();
        unstarted = call;
        work = engine.start(check);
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
