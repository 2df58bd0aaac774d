package dev.ringway.natives.backend;

import dev.ringway.internal.spi.StreamBackend;
import dev.ringway.spi.Call;
import dev.ringway.spi.DeviceStream;
import dev.ringway.spi.Work;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Collectives that go on a stream, each once the one before it has ended. UCC holds a stream with a kernel that waits
 * for the host, and frees device memory when a collective ends. Freeing waits for every kernel, so with two in flight
 * the host and the GPU would wait for each other. Owned by the driving thread.
 */
final class StreamBatch implements StreamBackend.Batch {
    private final NativeBackend backend;
    private final Iterator<Call> calls;
    private final DeviceStream stream;
    private @Nullable StreamBatch earlier;
    private @Nullable Work work;

    /** Makes a batch that follows another, if there is one. */
    StreamBatch(NativeBackend backend, List<Call> calls, DeviceStream stream, @Nullable StreamBatch earlier) {
        this.backend = backend;
        this.calls = calls.iterator();
        this.stream = stream;
        this.earlier = earlier;
    }

    @Override
    public Progress advance() {
        if (earlier != null && earlier.work != null) {
            return Progress.STALLED;
        }
        earlier = null;
        if (work != null) {
            Progress progress = work.advance();
            if (progress != Progress.DONE) {
                return progress;
            }
        }
        work = calls.hasNext() ? backend.start(calls.next(), stream) : null;
        return work == null ? Progress.DONE : Progress.MOVED;
    }

    @Override
    public boolean isEnqueued() {
        return !calls.hasNext();
    }
}
