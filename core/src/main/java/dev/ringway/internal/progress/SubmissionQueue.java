package dev.ringway.internal.progress;

import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The tasks that have been submitted and not yet seen by the driving thread, which alone polls. Any thread may add. The
 * tasks are linked through a field of their own, so nothing is allocated.
 */
final class SubmissionQueue {
    /** A stack of the latest tasks. */
    private final AtomicReference<@Nullable Task> newest = new AtomicReference<>();

    /** The tasks that have been taken off the stack, in the order of their submission. */
    private @Nullable Task oldest;

    void add(Task task) {
        Task top;
        do {
            top = newest.get();
            task.next = top;
        } while (!newest.compareAndSet(top, task));
    }

    @Nullable
    Task poll() {
        if (oldest == null && newest.get() != null) {
            for (Task task = newest.getAndSet(null); task != null; ) {
                Task earlier = task.next;
                task.next = oldest;
                oldest = task;
                task = earlier;
            }
        }
        Task task = oldest;
        if (task != null) {
            oldest = task.next;
            task.next = null;
        }
        return task;
    }
}
