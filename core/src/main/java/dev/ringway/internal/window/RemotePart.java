package dev.ringway.internal.window;

import dev.ringway.internal.call.Purpose;
import dev.ringway.internal.memory.HostBuffer;

/** A part that this rank reaches by requests to its owner's {@link WindowServer}. */
final class RemotePart implements WindowPart {
    private final WindowGroup group;
    private final WindowLanes lanes;
    private final long window;
    private final int peer;

    /** Whether a request without a reply may still be on its way. */
    private volatile boolean unconfirmed;

    RemotePart(WindowGroup group, WindowLanes lanes, long window, int peer) {
        this.group = group;
        this.lanes = lanes;
        this.window = window;
        this.peer = peer;
    }

    private RemoteAccess access(WindowRequest.Kind kind, long at, long value, HostBuffer data, long dataAt) {
        return new RemoteAccess(lanes, peer, new WindowRequest(kind, window, at, value), data, dataAt);
    }

    @Override
    public void write(long at, HostBuffer from, long fromAt, long bytes) {
        group.run(Purpose.PUT, peer, access(WindowRequest.Kind.PUT, at, bytes, from, fromAt));
        unconfirmed = true;
    }

    @Override
    public void read(long at, HostBuffer to, long toAt, long bytes) {
        group.run(Purpose.GET, peer, access(WindowRequest.Kind.GET, at, bytes, to, toAt));
    }

    @Override
    public long fetchAdd(long at, long value) {
        RemoteAccess access = access(WindowRequest.Kind.FETCH_ADD, at, value, HostBuffer.EMPTY, 0);
        group.run(Purpose.FETCH_ADD, peer, access);
        return access.result();
    }

    @Override
    public void signal(int sender) {
        group.run(Purpose.SIGNAL, peer, access(WindowRequest.Kind.SIGNAL, 0, 0, HostBuffer.EMPTY, 0));
        unconfirmed = true;
    }

    /** Returns work whose result is 1 if the owner is closing the window. */
    RemoteAccess askWhetherClosing() {
        return access(WindowRequest.Kind.STATE, 0, 0, HostBuffer.EMPTY, 0);
    }

    /** Waits until the earlier requests have taken effect, which the reply to any later one shows. */
    void flush() {
        if (unconfirmed) {
            unconfirmed = false;
            group.run(Purpose.FENCE, peer, askWhetherClosing());
        }
    }
}
