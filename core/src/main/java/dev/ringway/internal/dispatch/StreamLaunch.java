package dev.ringway.internal.dispatch;

import dev.ringway.internal.spi.StreamBackend;
import dev.ringway.internal.spi.StreamWork;
import dev.ringway.spi.Call;
import dev.ringway.spi.DeviceStream;
import dev.ringway.spi.Work;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A batch of calls that go on a stream together, from their submission until they have run. Owned by the driving
 * thread.
 */
public final class StreamLaunch {
    private final List<Call> calls;
    private final DeviceStream stream;
    private @Nullable StreamWork work;
    private boolean done;

    public StreamLaunch(List<Call> calls, DeviceStream stream) {
        this.calls = calls;
        this.stream = stream;
    }

    /** Works on putting the calls on their stream, and returns whether they are there. */
    boolean enqueue(StreamBackend library) {
        if (work == null) {
            work = library.enqueue(calls, stream);
        }
        if (!isEnqueued()) {
            advance();
        }
        return isEnqueued();
    }

    public boolean isEnqueued() {
        return done || (work != null && work.isEnqueued());
    }

    /** Advances the batch. The monitor of each of its calls does so. */
    Work.Progress advance() {
        Work.Progress progress = done ? Work.Progress.DONE : work == null ? Work.Progress.STALLED : work.advance();
        done = progress == Work.Progress.DONE;
        return progress;
    }
}
