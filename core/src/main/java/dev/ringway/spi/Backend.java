package dev.ringway.spi;

/**
 * Carries out the calls of one rank of one group. One thread at a time uses it, though not always the same one. A
 * collective starts only when the one before it has ended; point-to-point calls overlap freely.
 */
public interface Backend extends AutoCloseable {
    /**
     * {@return whether this back end does a call on host buffers; the engine does the others} The answer must be the
     * same on all ranks, so it may rest only on the operation, the type, the count, the operator's kind and whether the
     * call is uneven.
     *
     * <p>The engine matches messages to receives, and carries the short ones. A back end is offered each end of a long
     * one, once it has been matched, as a {@code SEND} or {@code RECEIVE} with the other end's rank, the exact count,
     * and a tag that numbers the long messages from that sender to that receiver.
     *
     * @param call the call
     */
    default boolean supports(Call call) {
        return true;
    }

    /**
     * {@return whether a collective may be started without hearing from the other ranks first} The group then does so
     * when a program repeats itself, which saves a round of messages. No rank will have started a different call, but
     * some may never start this one, and {@link #abort} has to cope with that. The answer must be the same on all
     * ranks.
     *
     * @param call a call that this back end does
     */
    default boolean startsUnchecked(Call call) {
        return false;
    }

    /**
     * {@return whether this back end does a call whose buffers are {@link DeviceBuffer}s} The group stages the others
     * through host memory, and then asks {@link #supports}. The answer must be the same on all ranks. For a
     * stream-ordered call the group first waits for the stream, and only such a point-to-point call is offered.
     *
     * @param call the call
     */
    default boolean supportsOnDevice(Call call) {
        return false;
    }

    /**
     * Starts a call without waiting. Every rank has come to a collective by then, with arguments that agree, unless it
     * {@linkplain #startsUnchecked starts unchecked}.
     *
     * @param call the call
     * @return what the group polls until the call ends
     */
    Work start(Call call);

    /**
     * Moves what no {@link Work} is left to move, without waiting. It is called while point-to-point calls are
     * outstanding, and now and then during a long wait.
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
