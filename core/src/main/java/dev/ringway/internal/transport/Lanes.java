package dev.ringway.internal.transport;

import dev.ringway.internal.spi.Lane;
import org.jspecify.annotations.Nullable;

/** One rank's lanes to the others, which open on first use. One thread at a time uses them. */
public interface Lanes {
    /** The lanes of a group of one. */
    Lanes NONE = new Lanes() {
        @Override
        public Lane to(int peer) {
            throw new IllegalStateException("a group of one has no lanes");
        }

        @Override
        public int nextOpened() {
            return -1;
        }

        @Override
        public void revoke() {}
    };

    /** Returns the lane to a peer, or null while it is being opened. */
    @Nullable
    Lane to(int peer);

    /** Returns the peer of a lane that has opened since the last call, whichever side asked for it, or -1. */
    int nextOpened();

    /** Calls {@link Lane#revoke} on every open lane. */
    void revoke();
}
