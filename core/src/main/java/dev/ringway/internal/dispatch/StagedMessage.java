package dev.ringway.internal.dispatch;

import dev.ringway.Buffer;
import dev.ringway.Status;
import dev.ringway.internal.call.GroupCall;
import dev.ringway.internal.call.MessageWork;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Sends or receives a device buffer through host memory. The message can thus have tags and wildcards, which GPU
 * libraries lack, and the other rank may use any kind of memory. Owned by the driving thread.
 */
final class StagedMessage implements MessageWork {
    private final StagingPool pool;
    private final GroupCall call;
    private final GroupCall hostCall = new GroupCall();
    private final StagingPool.Lease lease;
    private final Buffer host;
    private @Nullable MessageWork work;
    private boolean cancelled;

    StagedMessage(Router router, StagingPool pool, GroupCall call) {
        this.pool = pool;
        this.call = call;
        this.lease = pool.take(call.count() * call.type().byteSize());
        this.host = lease.as(call.type(), call.count());
        if (call.in() != null) {
            // The copy is awaited here, because a later message must not overtake this one.
            pool.streamOfMessages().copy(call.in(), host);
            pool.streamOfMessages().synchronize();
        }
        hostCall.setPurpose(call.purpose());
        router.arguments.message(hostCall, call.operation(), host, call.peer(), call.tag());
        this.work = (MessageWork) router.start(hostCall);
    }

    @Override
    public Progress advance() {
        if (work != null) {
            Progress progress = work.advance();
            if (progress != Progress.DONE) {
                return progress;
            }
            work = null;
            if (call.out() != null && !cancelled) {
                Status status = hostCall.status();
                call.matched(status.source(), status.tag(), status.type(), status.count());
                pool.streamOfMessages()
                        .copy(host.slice(0, status.count()), call.out().slice(0, status.count()));
                return Progress.MOVED;
            }
        }
        if (call.out() != null && !pool.streamOfMessages().isIdle()) {
            return Progress.STALLED;
        }
        pool.release(lease);
        return Progress.DONE;
    }

    @Override
    public boolean wakeOnProgress(Runnable waker) {
        return work != null && work.wakeOnProgress(waker);
    }

    @Override
    public void noteStalled(boolean blocking) {
        if (work != null) {
            work.noteStalled(blocking);
        }
    }

    @Override
    public boolean cancel() {
        cancelled = work != null && work.cancel();
        return cancelled;
    }

    @Override
    public List<Integer> awaited() {
        return work == null ? List.of() : work.awaited();
    }
}
