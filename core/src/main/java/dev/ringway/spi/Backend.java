package dev.ringway.spi;

/**
 * Carries out the calls of one rank of one group. One thread at a time uses it, though not always the same one. A
 * collective starts only when the one before it has ended; point-to-point calls overlap freely.
 */
public interface Backend extends AutoCloseable {
    /**
     * {@return whether this back end does a call; the engine does the others} The answer must be the same on all ranks,
     * so it may rest only on the operation, the type, the count, the operator's kind and whether the call is uneven. For
     * point-to-point calls it must be the same for every call.
     *
     * @param call the call
     */
    default boolean supports(Call call) {
        return true;
    }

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
