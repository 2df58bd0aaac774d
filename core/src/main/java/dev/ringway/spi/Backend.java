package dev.ringway.spi;

/**
 * Carries out the calls of one rank of one group. One thread at a time uses it, though not always the same one. A
 * collective starts only when the one before it has ended; point-to-point calls overlap freely.
 */
public interface Backend extends AutoCloseable {
    /**
     * Starts a call without waiting.
     *
     * @param call the call
     * @return what the group polls until the call ends
     */
    Work start(Call call);

    /**
     * Moves point-to-point messages, without waiting. It is called while any are outstanding, and now and then during
     * a long wait.
     *
     * @return whether anything moved
     */
    default boolean poll() {
        return false;
    }

    /** Gives up every call in progress. Once this returns, nothing may touch their buffers. */
    void abort();

    /** Frees everything, within a bounded time and without needing the other ranks. */
    @Override
    void close();
}
