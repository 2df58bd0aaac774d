package dev.ringway.internal.window;

import dev.ringway.internal.call.GroupCall;
import dev.ringway.spi.Work;
import java.util.List;
import java.util.function.Function;

/** A call on a window that has to wait for one peer. It is its own starter. Owned by the driving thread. */
public abstract class WindowWork implements Work, Function<GroupCall, Work> {
    final int peer;

    WindowWork(int peer) {
        this.peer = peer;
    }

    /** Returns whether only the caller may touch its memory. */
    public boolean isConfined() {
        return false;
    }

    @Override
    public final Work apply(GroupCall call) {
        return this;
    }

    @Override
    public final List<Integer> awaited() {
        return List.of(peer);
    }
}
