package dev.ringway.internal.spi;

import dev.ringway.spi.DeviceBuffer;
import org.jspecify.annotations.Nullable;

/**
 * This rank's part of a window that a library holds on a GPU. Its calls go on the window's stream, and their arguments
 * have been checked. Owned by the thread that uses the stream.
 */
public interface LibraryWindow extends AutoCloseable {
    /** A window that may have such a part. */
    interface Holder {
        @Nullable
        LibraryWindow library();
    }

    DeviceBuffer local();

    /**
     * Makes the part known to the other ranks, and returns whether the library can put and signal, which is the same on
     * all. This is a collective.
     */
    boolean connect();

    void put(DeviceBuffer data, int peer, long offset);

    void signal(int peer);

    /** Holds the stream until a signal has come or the group has failed, and returns the progress of that wait. */
    StreamBackend.Batch awaitSignal(int peer);

    @Override
    void close();
}
