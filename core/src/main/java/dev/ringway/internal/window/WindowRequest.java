package dev.ringway.internal.window;

import java.nio.ByteBuffer;

/**
 * What one rank asks of another's part. On a lane it is four words in native byte order, which the bytes of a put
 * follow. The reply to a get is its bytes, and that to a {@code FETCH_ADD} or a {@code STATE} is one word.
 *
 * @param window the window's number among those of its group
 * @param at a position in bytes
 * @param value a length in bytes, or the number to add
 */
record WindowRequest(Kind kind, long window, long at, long value) {
    static final int BYTES = 32;

    /** The stamp of every frame, as a lane of windows is read as a stream of bytes. */
    static final long STAMP = 1;

    enum Kind {
        PUT,
        GET,
        FETCH_ADD,
        SIGNAL,
        STATE
    }

    static WindowRequest readFrom(ByteBuffer words) {
        return new WindowRequest(
                Kind.values()[Math.toIntExact(words.getLong(0))],
                words.getLong(8),
                words.getLong(16),
                words.getLong(24));
    }

    void writeTo(ByteBuffer words) {
        words.putLong(0, kind.ordinal()).putLong(8, window).putLong(16, at).putLong(24, value);
    }

    /** Returns how many bytes of the part it touches. */
    long extent() {
        return switch (kind) {
            case PUT, GET -> value;
            case FETCH_ADD -> Long.BYTES;
            case SIGNAL, STATE -> 0;
        };
    }

    long replyBytes() {
        return switch (kind) {
            case GET -> value;
            case FETCH_ADD, STATE -> Long.BYTES;
            case PUT, SIGNAL -> 0;
        };
    }
}
