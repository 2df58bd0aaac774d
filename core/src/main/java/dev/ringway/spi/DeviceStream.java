package dev.ringway.spi;

import dev.ringway.Buffer;
import dev.ringway.CollectiveException;

/** A queue of work on a GPU, as a group and its back ends see it. Only the {@code gpu} module implements it. */
public interface DeviceStream extends AutoCloseable {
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
     * Waits, for a bounded time, until all its work has ended.
     *
     * @throws CollectiveException if a group with calls among that work has failed
     */
    void synchronize();

    /** Lets the work that is queued run on, and frees the stream if Ringway made it. Closing twice is harmless. */
    @Override
    void close();
}
