package dev.ringway.internal.window;

import dev.ringway.internal.memory.HostBuffer;
import dev.ringway.internal.spi.Lane;
import org.jspecify.annotations.Nullable;

/** Sends one request to a peer's server, and receives the reply if there is one. */
final class RemoteAccess extends WindowGroup.PeerWork {
    private final WindowLanes lanes;
    private final WindowRequest request;
    private final HostBuffer data;
    private final long dataAt;

    /** The bytes of the first frame, and of the whole request. */
    private final long frameBytes;

    private final long requestBytes;

    private @Nullable Lane lane;
    private long sent;
    private long received;
    private long result;

    RemoteAccess(WindowLanes lanes, int peer, WindowRequest request, HostBuffer data, long dataAt) {
        super(peer);
        this.lanes = lanes;
        this.request = request;
        this.data = data;
        this.dataAt = dataAt;
        long payload = request.kind() == WindowRequest.Kind.PUT ? request.value() : 0;
        this.requestBytes = WindowRequest.BYTES + payload;
        this.frameBytes = payload <= WindowLanes.MAX_INLINE_BYTES ? requestBytes : WindowRequest.BYTES;
    }

    @Override
    public boolean isConfined() {
        return data.isConfined();
    }

    @Override
    public Progress advance() {
        Lane open = lane != null ? lane : begin();
        if (open == null) {
            return Progress.STALLED;
        }
        HostBuffer frame = lanes.frameFor(peer);
        long before = sent + received;
        if (send(open, frame) && receive(open, frame)) {
            result = frame.byteBuffer().getLong(0);
            lanes.release(peer);
            return Progress.DONE;
        }
        return sent + received > before ? Progress.MOVED : Progress.STALLED;
    }

    private @Nullable Lane begin() {
        lane = lanes.acquire(peer);
        if (lane != null) {
            HostBuffer frame = lanes.frameFor(peer);
            request.writeTo(frame.byteBuffer());
            data.copyTo(dataAt, frame, WindowRequest.BYTES, frameBytes - WindowRequest.BYTES);
        }
        return lane;
    }

    /** Returns whether the whole request has left, which it must, as nothing moves the lane between two accesses. */
    private boolean send(Lane open, HostBuffer frame) {
        while (sent < requestBytes) {
            long bytes = sent < frameBytes
                    ? open.send(WindowRequest.STAMP, frame, sent, frameBytes - sent, Lane.CopyMode.COPY)
                    : open.send(
                            WindowRequest.STAMP,
                            data,
                            dataAt + sent - frameBytes,
                            requestBytes - sent,
                            Lane.CopyMode.COPY);
            if (bytes == Lane.FULL) {
                return false;
            }
            sent += bytes;
        }
        return open.flush();
    }

    private boolean receive(Lane open, HostBuffer frame) {
        boolean gets = request.kind() == WindowRequest.Kind.GET;
        long expected = request.replyBytes();
        while (received < expected && open.poll()) {
            received += open.read(gets ? data : frame, (gets ? dataAt : 0) + received, expected - received);
        }
        return received == expected;
    }

    /** Returns the word that was the reply. */
    long result() {
        return result;
    }
}
