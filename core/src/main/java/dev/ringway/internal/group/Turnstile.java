package dev.ringway.internal.group;

import java.util.concurrent.atomic.AtomicBoolean;

/** Lets one caller at a time into a group, and none once it closes. Any thread may use it. */
final class Turnstile {
    private final AtomicBoolean occupied = new AtomicBoolean();
    private final AtomicBoolean closed = new AtomicBoolean();
    private final int rank;

    Turnstile(int rank) {
        this.rank = rank;
    }

    void enter() {
        if (!occupied.compareAndSet(false, true)) {
            requireOpen();
            throw new IllegalStateException("another thread is in a call on this group of rank " + rank
                    + "; a group takes one caller at a time, so give each thread a duplicate(), or use async()");
        }
        if (closed.get()) {
            leave();
            requireOpen();
        }
    }

    void leave() {
        occupied.setRelease(false);
    }

    void requireOpen() {
        if (closed.get()) {
            throw new IllegalStateException("this group of rank " + rank + " is closed");
        }
    }

    /** Keeps new callers out, and returns false if that had been done. */
    boolean close() {
        return closed.compareAndSet(false, true);
    }

    boolean isClosed() {
        return closed.get();
    }

    boolean isOccupied() {
        return occupied.get();
    }
}
