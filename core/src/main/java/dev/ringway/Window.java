package dev.ringway;

import dev.ringway.internal.window.LiveWindow;
import dev.ringway.internal.window.StreamWindow;

/**
 * Memory of which each rank holds a part, and which any rank reads and writes without a call by the part's owner.
 *
 * {@snippet :
 * try (Window halo = world.window(DataType.FLOAT32, width)) {
 *     halo.put(edge, right, 0);
 *     halo.signal(right);
 *     halo.awaitSignal(left);
 *     use(halo.local());
 * }
 * }
 *
 * <p>One rank's calls on one peer's part take effect in their order. Other ranks are sure to see a put only after a
 * {@link #signal} or a {@link #fence}. Offsets count elements. A call that names {@link Group#NO_PEER} does nothing,
 * except {@link #fetchAdd}, which is refused. A lost rank or a time-out fails the group, as in any of its calls.
 *
 * <p>A window from {@link Group#window} is in host memory. Any thread may use it, but {@link #fence} and {@link #close}
 * are collectives of the group. A window from {@link StreamCollectives#window} is on a GPU, takes device buffers, and
 * has its calls ordered on that stream.
 */
public sealed interface Window extends AutoCloseable permits LiveWindow, StreamWindow {
    /** {@return this rank's part, which lives until the window or its group is closed} */
    Buffer local();

    /**
     * Writes to a rank's part.
     *
     * @param data elements of the window's type, which may be changed as soon as this returns
     * @param peer the part's owner
     * @param offset where the first element goes
     */
    void put(Buffer data, int peer, long offset);

    /**
     * Reads from a rank's part.
     *
     * @param data is filled with elements of the window's type
     * @param peer the part's owner
     * @param offset where the first element comes from
     */
    void get(Buffer data, int peer, long offset);

    /**
     * Sends a signal, which arrives after this rank's earlier puts to that peer.
     *
     * @param peer the rank that takes it with {@link #awaitSignal}
     */
    void signal(int peer);

    /**
     * Takes one signal of a rank, once there is one.
     *
     * @param peer the sender
     */
    void awaitSignal(int peer);

    /**
     * {@return an element's value before a number is added to it} No other {@code fetchAdd} comes between the two. The
     * window's type must be {@code INT64} or {@code UINT64}.
     *
     * @param peer the part's owner
     * @param offset the element
     * @param value what to add
     */
    long fetchAdd(int peer, long offset, long value);

    /** Waits until every rank's earlier puts are visible. Every rank calls it. */
    void fence();

    /**
     * Waits until every rank has finished with the window, and frees it. Every rank calls it. If the group has failed,
     * it only frees. Closing twice is harmless.
     */
    @Override
    void close();
}
