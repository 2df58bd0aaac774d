package dev.ringway.internal.group;

import dev.ringway.Buffer;
import dev.ringway.Status;
import dev.ringway.spi.Work;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A send or a receive of a device buffer, made through host memory. It thus has tags and wildcards, which GPU libraries
 * lack, and the other rank may use any memory. Owned by whoever drives the group.
 */
final class StagedMessage implements Work {
    private final Stage stage;
    private final GroupCall call;
    private final GroupCall hostCall = new GroupCall();
    private final Stage.Lease lease;
    private final Buffer host;
    private @Nullable Work work;

    StagedMessage(DeviceRouter router, Stage stage, GroupCall call) {
        this.stage = stage;
        this.call = call;
        this.lease = stage.take(call.count * call.type.byteSize());
        this.host = lease.as(call.type, call.count);
        if (call.in != null) {
            // Waited for here, as a later message must not overtake this one.
            stage.streamOfMessages().copy(call.in, host);
            stage.streamOfMessages().synchronize();
        }
        router.arguments.message(hostCall, call.operation, host, call.peer, call.tag);
        this.work = router.startOnHost(hostCall);
    }

    @Override
    public Progress advance() {
        if (work != null) {
            Progress progress = work.advance();
            if (progress != Progress.DONE) {
                return progress;
            }
            work = null;
            if (call.out != null) {
                Status status = hostCall.status();
                call.matched(status.source(), status.tag(), status.type(), status.count());
                stage.streamOfMessages().copy(host.slice(0, status.count()), call.out.slice(0, status.count()));
                return Progress.MOVED;
            }
        }
        if (call.out != null && !stage.streamOfMessages().isIdle()) {
            return Progress.STALLED;
        }
        stage.giveBack(lease);
        return Progress.DONE;
    }

    @Override
    public List<Integer> awaited() {
        return work == null ? List.of() : work.awaited();
    }
}
