package dev.ringway.torch;

import dev.ringway.Group;
import dev.ringway.GroupConfig;
import dev.ringway.internal.support.ClearTextRendezvous;
import dev.ringway.internal.support.Threads;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/**
 * A join whose invitation Python carries through PyTorch's store. The join runs on a thread of its own, and Python
 * polls it, so that Java never calls Python and Ctrl-C works meanwhile. Any thread may use it.
 */
final class PythonJoin implements ClearTextRendezvous {
    final CompletableFuture<Group> group = new CompletableFuture<>();

    /** The newest invitation: on rank 0 for Python to take, and elsewhere as Python has found it. */
    private final BlockingQueue<byte[]> invitation = new ArrayBlockingQueue<>(1);

    private final Thread thread;

    PythonJoin(GroupConfig config) {
        thread = Threads.daemon("ringway-torch-join").unstarted(() -> {
            try {
                Group joined = Group.join(config.withRendezvous(this));
                if (!group.complete(joined)) {
                    joined.close();
                }
            } catch (Throwable e) {
                group.completeExceptionally(e);
            }
        });
        thread.start();
    }

    @Override
    public synchronized void publish(byte[] newest) {
        invitation.clear();
        invitation.add(newest);
    }

    @Override
    public Optional<byte[]> fetch(Duration limit) throws InterruptedIOException {
        try {
            return Optional.ofNullable(invitation.poll(limit.toNanos(), TimeUnit.NANOSECONDS));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        }
    }

    /** Gives up the join, or closes the group if it is too late for that. */
    void cancel() {
        if (!group.cancel(false) && group.state() == Future.State.SUCCESS) {
            group.resultNow().close();
        }
        thread.interrupt();
    }

    @Override
    public String toString() {
        return "PyTorch's store";
    }
}
