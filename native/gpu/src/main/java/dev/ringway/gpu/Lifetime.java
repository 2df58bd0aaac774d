package dev.ringway.gpu;

import dev.ringway.internal.support.Log;
import java.lang.ref.Cleaner;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Tracks whether a native resource is open, for all views of it. A resource that becomes unreachable while open causes
 * a warning but is not freed, because a library may still hold its raw handle. Any thread may use it.
 */
final class Lifetime {
    private static final Cleaner CLEANER = Cleaner.create();

    private final String what;
    private final Runnable free;
    private final AtomicBoolean closed = new AtomicBoolean();
    private final AtomicInteger holders = new AtomicInteger(1);
    private final Cleaner.@Nullable Cleanable leakWarning;

    private Lifetime(String what, Runnable free, boolean owned) {
        this.what = what;
        this.free = free;
        this.leakWarning = owned ? CLEANER.register(this, warning(what, closed, new Throwable("made here"))) : null;
    }

    static Lifetime owning(String what, Runnable free) {
        return new Lifetime(what, free, true);
    }

    static Lifetime borrowing(String what) {
        return new Lifetime(what, () -> {}, false);
    }

    private static Runnable warning(String what, AtomicBoolean closed, Throwable origin) {
        return () -> {
            if (!closed.get()) {
                Log.warn(what + " was never closed, and stays allocated", origin);
            }
        };
    }

    boolean isOpen() {
        return !closed.get();
    }

    void requireOpen() {
        if (closed.get()) {
            throw new IllegalStateException(what + " has been closed");
        }
    }

    /** Keeps the resource, even past {@link #close}, until {@link #release}. */
    void hold() {
        holders.getAndUpdate(count -> count == 0 ? 0 : count + 1);
        requireOpen();
    }

    void release() {
        if (holders.decrementAndGet() == 0) {
            free.run();
        }
    }

    void close() {
        if (closed.compareAndSet(false, true)) {
            if (leakWarning != null) {
                leakWarning.clean();
            }
            release();
        }
    }
}
