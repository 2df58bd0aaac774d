package dev.ringway.internal.dispatch;

import dev.ringway.internal.spi.StreamBackend;
import dev.ringway.spi.Call;
import dev.ringway.spi.DeviceStream;
import dev.ringway.spi.Work;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A batch of calls that go on a stream together, from their submission until they have run. The caller or the driving
 * thread enqueues it, and the driving thread advances it.
 */
public final class StreamLaunch {
    private final List<Call> calls;
    private volatile StreamBackend.@Nullable Batch batch;
    private boolean done;

    public StreamLaunch(List<Call> calls) {
        this.calls = calls;
    }

    /** Follows work that is on its stream already. */
    public StreamLaunch(StreamBackend.Batch enqueued) {
        this.calls = List.of();
        this.batch = enqueued;
    }

    /** Readies a batch that has run for other arguments in the same calls. */
    void reset() {
        done = false;
        batch = null;
    }

    /** Hands the calls to the library, unless that has been done. */
    public void start(StreamBackend library, DeviceStream stream) {
        if (batch == null) {
            batch = library.enqueue(calls, stream);
        }
    }

    public boolean isEnqueued() {
        StreamBackend.Batch started = batch;
        return done || (started != null && started.isEnqueued());
    }

    /** Advances the batch. The monitor of each of its calls does so. */
    Work.Progress advance() {
        StreamBackend.Batch started = batch;
        Work.Progress progress =
                done ? Work.Progress.DONE : started == null ? Work.Progress.STALLED : started.advance();
        done = progress == Work.Progress.DONE;
        return progress;
    }
}
