package dev.ringway.internal.spi;

import dev.ringway.spi.Backend;
import dev.ringway.spi.Call;
import dev.ringway.spi.DeviceStream;
import dev.ringway.spi.Work;
import java.util.List;

/**
 * A back end that can put calls on a GPU's stream. For any other, the group waits for the stream and starts the call.
 */
public interface StreamBackend extends Backend {
    /**
     * Returns whether calls on device buffers may come with a {@link InternalCall#bias}. If not, the host folds it in.
     */
    default boolean foldsBias() {
        return false;
    }

    /** Returns whether this back end has {@link #startGroup}. */
    default boolean groupsCalls() {
        return false;
    }

    /** Starts independent collectives on device buffers as one, which is faster than starting each in turn. */
    default Work startGroup(List<Call> calls) {
        throw new UnsupportedOperationException("this back end does not group calls");
    }

    /** Returns whether a call that this back end does on a device can be put on a stream. */
    boolean enqueues(Call call);

    /**
     * Starts to put a batch of independent calls on a stream, without waiting. No collective from {@link #start} is in
     * progress, but earlier batches may be. The caller is held until the work is enqueued, and the work is polled until
     * all the calls have ended, or have been captured in a graph. Signatures are compared meanwhile, so the calls of
     * other ranks may differ.
     */
    StreamWork enqueue(List<Call> calls, DeviceStream stream);
}
