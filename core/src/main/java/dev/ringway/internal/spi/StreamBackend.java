package dev.ringway.internal.spi;

import dev.ringway.DataType;
import dev.ringway.spi.Backend;
import dev.ringway.spi.Call;
import dev.ringway.spi.DeviceStream;
import dev.ringway.spi.Work;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A back end that can put calls on a GPU's stream. For any other, the group waits for the stream and starts the call.
 */
public interface StreamBackend extends Backend {
    /** The progress of one batch from {@link #enqueue}. */
    interface Batch extends Work {
        /** Returns whether the batch is on its stream, so that work which is enqueued later runs after it. */
        boolean isEnqueued();
    }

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

    /**
     * Looks at a collective or a stream-ordered call on a GPU before it is recorded, and may refuse it by throwing. The
     * caller calls this.
     *
     * @return what else must be equal on all ranks, in words, or null
     */
    default @Nullable String admit(Call call) {
        if (InternalCall.of(call).options() != null) {
            throw new IllegalArgumentException(call + " has options that only NCCL takes");
        }
        return null;
    }

    /** Throws {@link IllegalStateException} if its calls cannot run now. Any thread may call this. */
    default void requireUsable() {}

    /** Returns whether a call that this back end does on a device can be put on a stream. */
    boolean enqueues(Call call);

    /**
     * Returns whether {@link #enqueue} returns with the batch on its stream. It may then wait for other ranks, so the
     * caller calls it while another thread drives the group. Otherwise the driving thread does, and it must not wait.
     */
    default boolean enqueuesAtOnce() {
        return false;
    }

    /**
     * Puts a batch of independent calls on a stream, or starts to. No collective from {@link #start} is in progress,
     * but earlier batches may be. The caller is held until the batch is enqueued, and the batch is polled until all the
     * calls have ended, or have been captured in a graph. Signatures are compared meanwhile, so the calls of other
     * ranks may differ.
     */
    Batch enqueue(List<Call> calls, DeviceStream stream);

    /** Returns the zeroed memory of a window, or null if the library has no windows. The caller calls this. */
    default @Nullable LibraryWindow newWindow(DataType type, long count, DeviceStream stream) {
        return null;
    }

    /**
     * Keeps what a {@link InternalContext#predecessor successor} derives its own back end from, even past {@link
     * #close}, until {@link #release}. Any thread may call this.
     */
    default void retain() {}

    default void release() {}
}
