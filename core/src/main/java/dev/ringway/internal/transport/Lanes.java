package dev.ringway.internal.transport;

/** One rank's lanes to the others, which open on first use. One thread at a time uses them. */
public interface Lanes {
    /** Returns the lane to a peer, or null while it is being opened. */
    @Nullable Lane to(int peer);

    /** Returns the peer of a lane that has opened since the last call, whichever side asked for it, or -1. */
    int nextOpened();

    /** Revokes what every open lane has lent. */
    void revoke();
}
