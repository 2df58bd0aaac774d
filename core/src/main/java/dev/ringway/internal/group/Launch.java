package dev.ringway.internal.group;

import dev.ringway.internal.backend.StreamBackend;
import dev.ringway.internal.backend.StreamWork;
import dev.ringway.spi.Call;
import dev.ringway.spi.DeviceStream;
import dev.ringway.spi.Work;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Calls that go on a stream together, from the caller's handing them over until they end. Owned by whoever drives. */
final class Launch {
    final List<Call> calls;
    final DeviceStream stream;

    private @Nullable StreamWork work;
    private boolean done;

    Launch(List<Call> calls, DeviceStream stream) {
        this.calls = calls;
        this.stream = stream;
    }

    void begin(StreamBackend library) {
        if (work == null) {
            work = library.enqueue(calls, stream);
        }
    }

    boolean isEnqueued() {
        return done || (work != null && work.isEnqueued());
    }

    /** Advances the work, which each of the calls does in turn. */
    Work.Progress advance() {
        Work.Progress progress = done ? Work.Progress.DONE : work == null ? Work.Progress.STALLED : work.advance();
        done = progress == Work.Progress.DONE;
        return progress;
    }
}
