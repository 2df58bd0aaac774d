package dev.ringway.internal.window;

import static java.util.Objects.requireNonNull;

import dev.ringway.internal.memory.HostBuffer;
import dev.ringway.internal.spi.Lane;
import dev.ringway.internal.transport.Lanes;
import java.lang.foreign.Arena;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The lanes of a group's windows. Two ranks have one lane for the requests of each, so the driving thread owns one end
 * of a lane and the peer's {@link WindowServer} the other. The first channel carries the requests of the lower rank.
 */
final class WindowLanes {
    /** A lane on which a peer sends requests to this rank. */
    record Incoming(int peer, Lane lane) {}

    /** A put up to this length travels in the frame of its request. */
    static final long MAX_INLINE_BYTES = 1024;

    private final int rank;
    private final List<Lanes> channels;

    // The driving thread owns these.
    private final @Nullable HostBuffer[] frames;
    private final BitSet busy = new BitSet();

    WindowLanes(int rank, int size, List<Lanes> channels) {
        this.rank = rank;
        this.channels = channels;
        this.frames = new HostBuffer[size];
    }

    /** Takes the lane to a peer's server until {@link #release}, or returns null while it is opening or in use. */
    synchronized @Nullable Lane acquire(int peer) {
        Lane lane = busy.get(peer) ? null : channels.get(rank < peer ? 0 : 1).to(peer);
        if (lane != null) {
            busy.set(peer);
        }
        return lane;
    }

    void release(int peer) {
        busy.clear(peer);
    }

    /** Returns memory for a request and a short reply, to the holder of a peer's lane. */
    HostBuffer frameFor(int peer) {
        HostBuffer frame = frames[peer];
        if (frame == null) {
            frame = HostBuffer.allocate(Arena.ofAuto(), WindowRequest.BYTES + MAX_INLINE_BYTES);
            frames[peer] = frame;
        }
        return frame;
    }

    /** Returns a lane that a peer has opened for its requests since the last call, or null. */
    synchronized @Nullable Incoming nextIncoming() {
        for (int channel = 0; channel < channels.size(); channel++) {
            Lanes lanes = channels.get(channel);
            for (int peer = lanes.nextOpened(); peer >= 0; peer = lanes.nextOpened()) {
                if ((peer < rank) == (channel == 0)) {
                    return new Incoming(peer, requireNonNull(lanes.to(peer)));
                }
            }
        }
        return null;
    }
}
