package dev.ringway.internal.group;

import dev.ringway.spi.Backend;
import dev.ringway.spi.Call;
import dev.ringway.spi.DeviceStream;
import dev.ringway.spi.Work;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Calls that go on a stream together, from the caller's handing them over until they end. Owned by whoever drives. */
final class Launch {
    final List<Call> calls;
    final DeviceStream stream;

    private @Nullable Work work;
    private boolean done;

    Launch(List<Call> calls, DeviceStream stream) {
        this.calls = calls;
        this.stream = stream;
    }

    void begin(Backend library) {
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
