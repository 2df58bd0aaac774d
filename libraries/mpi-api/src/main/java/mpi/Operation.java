package mpi;

import dev.ringway.CollectiveException;
import dev.ringway.ReceiveRequest;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A call that has started: a request of Ringway's, and the unpacking that follows it. The unpacking is done once, by
 * the first thread that sees the call end.
 */
final class Operation {
    enum Kind {
        SEND,
        BUFFERED_SEND,
        RECEIVE,
        COLLECTIVE
    }

    final Kind kind;

    /** Ringway's request, or null if the call ended as it started. */
    final dev.ringway.@Nullable Request call;

    private final @Nullable Communicator owner;
    private final Supplier<Status> completion;
    private @Nullable Status status;
    private volatile boolean cancelled;

    Operation(
            Kind kind, dev.ringway.@Nullable Request call, @Nullable Communicator owner, Supplier<Status> completion) {
        this.kind = kind;
        this.call = call;
        this.owner = owner;
        this.completion = completion;
    }

    /** Returns an operation that has ended. */
    static Operation completed(Status status) {
        return new Operation(Kind.SEND, null, null, () -> status);
    }

    /** Returns whether {@link #await} would return or throw at once. It moves the call on a little. */
    boolean hasEnded() {
        try {
            return call == null || call.await(Duration.ZERO);
        } catch (CollectiveException e) {
            return true;
        }
    }

    Status await() {
        try {
            if (call != null) {
                call.await();
            }
            return complete();
        } catch (CollectiveException e) {
            throw MPIException.of(e, kind == Kind.COLLECTIVE ? MPI.ERR_NOT_SAME : MPI.ERR_TRUNCATE);
        } finally {
            if (owner != null) {
                owner.forget(this);
            }
        }
    }

    private synchronized Status complete() {
        if (status == null) {
            boolean withdrawn = cancelled;
            status = withdrawn ? new Status() : completion.get();
            status.setCancelled(withdrawn);
        }
        return status;
    }

    /** Withdraws a receive that no message has matched. Any other call goes on. */
    synchronized void cancel() {
        if (kind == Kind.RECEIVE && call instanceof ReceiveRequest receive) {
            cancelled = receive.cancel();
        }
    }

    /** Lets the call end, and unpack, with nobody waiting for it. */
    void detach() {
        if (call == null || call.isDone()) {
            var _ = await();
        } else if (kind == Kind.RECEIVE || kind == Kind.COLLECTIVE) {
            var _ = call.toCompletableFuture().handle((_, _) -> await());
        }
    }
}
