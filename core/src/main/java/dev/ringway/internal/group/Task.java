package dev.ringway.internal.group;

import static java.util.Objects.requireNonNull;

import dev.ringway.internal.watch.Stall;
import dev.ringway.spi.Backend;
import dev.ringway.spi.Work;
import org.jspecify.annotations.Nullable;

/**
 * What a caller waits for: one call, or the receive and the send of a {@code sendReceive}. Owned by the caller, and then by
 * whoever drives it.
 */
final class Task {
    final GroupCall call = new GroupCall();

    private @Nullable GroupCall send;
    private boolean sends;
    /** The work of the last call, which is mostly that of the next too. Storing a reference costs a collector's barrier. */
    private @Nullable Work work;

    private boolean working;
    private @Nullable Work sendWork;
    private @Nullable CallEvent event;
    private boolean stalled;
    private long stalledSince;
    private long reportAt;

    /** Makes this a {@code sendReceive}, and returns its send. */
    GroupCall addSend() {
        sends = true;
        if (send == null) {
            send = new GroupCall();
        }
        return send;
    }

    /** Returns the send of a {@code sendReceive}, or null. */
    @Nullable
    GroupCall send() {
        return sends ? send : null;
    }

    void record(Recorder recorder) {
        if (sends) {
            recorder.record(requireNonNull(send));
        }
        recorder.record(call);
        if (CallEvent.Switch.isOn()) {
            event = CallEvent.start();
        }
    }

    @SuppressWarnings("ReferenceEquality")
    void start(Backend backend) {
        stalled = false;
        if (sends) {
            sendWork = backend.start(requireNonNull(send));
        }
        Work started = backend.start(call);
        if (started != work) {
            work = started;
        }
        working = true;
    }

    Work.Progress advance(Recorder recorder) {
        boolean moved = false;
        if (sendWork != null) {
            Work.Progress progress = sendWork.advance();
            moved = progress != Work.Progress.STALLED;
            if (progress == Work.Progress.DONE) {
                sendWork = null;
                recorder.completed(requireNonNull(send));
            }
        }
        if (working) {
            Work.Progress progress = requireNonNull(work).advance();
            moved |= progress != Work.Progress.STALLED;
            if (progress == Work.Progress.DONE) {
                working = false;
                recorder.completed(call);
            }
        }
        stalled &= !moved;
        return !working && sendWork == null ? Work.Progress.DONE : moved ? Work.Progress.MOVED : Work.Progress.STALLED;
    }

    /** Notes that nothing moves, and returns a report if one is due. */
    @Nullable
    Stall stall(long now) {
        if (!stalled) {
            stalled = true;
            stalledSince = now;
            reportAt = now + Stall.REPORT_NANOS;
        }
        if (now - reportAt < 0) {
            return null;
        }
        reportAt = now + Stall.REPORT_NANOS;
        Work waiting = requireNonNull(working ? work : sendWork);
        return new Stall(call.number, String.valueOf(working ? call : send), waiting.awaited(), stalledSince);
    }

    /** Ends the task, however far it came, and readies it for the next call. */
    void clear(int rank, Watch watch) {
        if (event != null) {
            event.finish(rank, call, watch.failure() != null);
            event = null;
        }
        call.release();
        if (!call.isKept()) {
            work = null;
        }
        if (call.purpose != Purpose.DIRECT) {
            call.purpose = Purpose.DIRECT;
        }
        if (sends) {
            requireNonNull(send).release();
            sends = false;
        }
    }
}
