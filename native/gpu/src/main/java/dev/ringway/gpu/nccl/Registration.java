package dev.ringway.gpu.nccl;

import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Memory that {@link Nccl} has registered with a group. Closing the group also ends the registration. */
public final class Registration implements AutoCloseable {
    private final AtomicReference<@Nullable Runnable> undo;

    Registration(Runnable undo) {
        this.undo = new AtomicReference<>(undo);
    }

    /** Ends the registration, at a time when the group has no call in progress. Closing twice is harmless. */
    @Override
    public void close() {
        Runnable action = undo.getAndSet(null);
        if (action != null) {
            action.run();
        }
    }
}
