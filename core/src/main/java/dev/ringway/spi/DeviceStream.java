package dev.ringway.spi;

import dev.ringway.Buffer;
import dev.ringway.CollectiveException;

/** A queue of work on a GPU, as a group and its back ends see it. The {@code gpu} module provides them. */
public interface DeviceStream extends AutoCloseable {
    /**
     * A group that has put calls on a stream. The stream also runs dry when they are aborted, so only the group knows
     * whether their results are good. Any thread may use one.
     */
    interface Witness {
        /**
         * Waits until the group has seen its calls on a stream end.
         *
         * @param stream a stream that has run dry
         * @throws CollectiveException if the group has failed
         */
        void confirm(DeviceStream stream);

        /**
         * Returns at once if the group has not failed.
         *
         * @throws CollectiveException if it has
         */
        void requireHealthy();

        /** {@return whether the group has been closed} */
        boolean isClosed();
    }

    /**
     * {@return the {@code cudaStream_t} or {@code hipStream_t}}
     *
     * @throws IllegalStateException if the stream has been closed
     */
    long handle();

    /** {@return the GPU that it runs on} */
    Accelerator device();

    /** {@return whether all its work has ended} */
    boolean isIdle();

    /** {@return whether its work is being recorded in a graph instead of run} */
    boolean isCapturing();

    /**
     * Queues a copy between buffers of one type and count, in device or host memory.
     *
     * @param from the source
     * @param to the destination
     */
    void copy(Buffer from, Buffer to);

    /**
     * Has the next {@link #synchronize} consult a group. Groups call this themselves.
     *
     * @param witness the group
     */
    void attend(Witness witness);

    /**
     * Waits, for a bounded time, until all its work has ended.
     *
     * @throws CollectiveException if a group with calls among that work has failed
     */
    void synchronize();

    /** Lets the work that is queued run on, and frees the stream if Ringway made it. Closing twice is harmless. */
    @Override
    void close();
}
