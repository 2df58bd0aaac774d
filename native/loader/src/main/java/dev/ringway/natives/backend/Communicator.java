package dev.ringway.natives.backend;

/**
 * One rank's end of a group in a native library. One thread at a time uses it. An error is a {@link LibraryException}.
 */
public interface Communicator {
    /** What {@link #post} returns in place of a request if the operation has already completed. */
    long ENDED = 0;

    /** Starts an operation and returns its request. At most one collective is outstanding. */
    long post(NativeArguments posted);

    /** Lets the library work, and returns whether a request has ended, in which case it is freed. */
    boolean test(long request);

    /** Lets the library work on whatever it has left over from requests that have ended. */
    void progress();

    /** Returns the bytes up to which a collective is worth posting before the other ranks are known to be in it. */
    long uncheckedBytes();

    /** Returns whether such a collective works on copies, so that a failure cannot end {@link Ending#EXPOSED}. */
    default boolean copiesUnchecked() {
        return false;
    }

    /** Frees everything, in bounded time. */
    void close(Ending ending);

    /** Is told that the group has failed, before the caller gets its exception. */
    default void failed(Ending ending) {}

    /** How a group ended, from best to worst. */
    enum Ending {
        /** Every call succeeded. */
        CLEAN,
        /** The group failed, but no request is outstanding. */
        FAILED,
        /** Some requests will never complete, but they refer only to memory that is never reused. */
        ABANDONED,
        /**
         * Requests are outstanding on a caller's memory, so the library must not get another chance to work on them.
         */
        EXPOSED;

        public boolean leavesRequests() {
            return this == ABANDONED || this == EXPOSED;
        }
    }
}
