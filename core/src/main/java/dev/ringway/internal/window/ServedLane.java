package dev.ringway.internal.window;

import static java.util.Objects.requireNonNull;

import dev.ringway.internal.memory.HostBuffer;
import dev.ringway.internal.spi.Lane;
import java.lang.foreign.Arena;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Carries out one peer's requests, in their order. Owned by the thread of the {@link WindowServer}. */
final class ServedLane {
    private static final long REPLY_BYTES = 64 << 10;

    final int peer;
    private final Lane lane;
    private final Map<Long, LiveWindow> windows;
    private final HostBuffer words = HostBuffer.allocate(Arena.ofAuto(), WindowRequest.BYTES);
    private final HostBuffer reply = HostBuffer.allocate(Arena.ofAuto(), REPLY_BYTES);
    private long wordBytes;

    // The put or get in progress.
    private @Nullable WindowPart part;
    private boolean puts;
    private long at;
    private long bytesLeft;

    // The bytes of the reply that have not been sent.
    private long replyAt;
    private long replyEnd;

    ServedLane(int peer, Lane lane, Map<Long, LiveWindow> windows) {
        this.peer = peer;
        this.lane = lane;
        this.windows = windows;
    }

    /** Takes one step, and returns whether it could. */
    boolean step() {
        if (replyAt < replyEnd) {
            long bytes = lane.send(WindowRequest.STAMP, reply, replyAt, replyEnd - replyAt, Lane.CopyMode.COPY);
            replyAt += Math.max(0, bytes);
            return bytes != Lane.FULL;
        }
        if (bytesLeft > 0 && !puts) {
            long bytes = Math.min(bytesLeft, REPLY_BYTES);
            requireNonNull(part).read(at, reply, 0, bytes);
            replyWith(bytes);
            moveOn(bytes);
            return true;
        }
        if (!lane.flush() || !lane.poll()) {
            return false;
        }
        if (bytesLeft > 0) {
            long bytes = Math.min(bytesLeft, lane.available());
            requireNonNull(part).write(at, lane.memory(), lane.position(), bytes);
            lane.consume(bytes);
            moveOn(bytes);
        } else if ((wordBytes += lane.read(words, wordBytes, WindowRequest.BYTES - wordBytes)) == WindowRequest.BYTES) {
            wordBytes = 0;
            begin(WindowRequest.readFrom(words.byteBuffer()));
        }
        return true;
    }

    private void moveOn(long bytes) {
        at += bytes;
        bytesLeft -= bytes;
        part = bytesLeft == 0 ? null : part;
    }

    private void begin(WindowRequest request) {
        LiveWindow window = windows.get(request.window());
        if (window == null
                || request.at() < 0
                || request.extent() < 0
                || request.at() > window.bytes - request.extent()) {
            throw new IllegalArgumentException("rank " + peer + " has sent " + request + ", which lies "
                    + (window == null ? "in no open window" : "outside the " + window.bytes + " bytes of the window"));
        }
        WindowPart own = window.partOf(window.rank);
        switch (request.kind()) {
            case PUT, GET -> {
                part = own;
                puts = request.kind() == WindowRequest.Kind.PUT;
                at = request.at();
                bytesLeft = request.value();
            }
            case FETCH_ADD -> replyWithWord(own.fetchAdd(request.at(), request.value()));
            case SIGNAL -> own.signal(peer);
            case STATE -> replyWithWord(window.header.isClosing() ? 1 : 0);
        }
    }

    private void replyWithWord(long word) {
        reply.byteBuffer().putLong(0, word);
        replyWith(Long.BYTES);
    }

    private void replyWith(long bytes) {
        replyAt = 0;
        replyEnd = bytes;
    }
}
