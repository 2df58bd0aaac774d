package dev.ringway.ofi.connection;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import dev.ringway.natives.C;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * A view of one control message in native memory, which is moved from one to the next.
 *
 * <pre>
 * 0 the receiving endpoint's secret   8 kind   12 tag   16 addressee   24 first   32 second   40 body
 * </pre>
 */
final class ControlPacket {
    static final int HEADER_BYTES = 40;
    static final int MAX_BODY_BYTES = Connection.EAGER_BYTES;
    static final int MAX_BYTES = HEADER_BYTES + MAX_BODY_BYTES;

    private static final Kind[] KINDS = Kind.values();

    /** The kinds of packet. The messages of each connection and tag are numbered from 0. */
    enum Kind {
        /**
         * Asks a listener for a connection. {@code first} is the sender's connection, {@code second} its secret, and
         * the body describes its endpoint.
         */
        HELLO,
        /** Accepts a connection. {@code first} is the sender's connection, and the body describes its endpoint. */
        WELCOME,
        /**
         * Gives credit: the receives before {@code first} have been posted, and so has one more for each {@link Grant}
         * in the body. {@code second} is the token of their queue.
         */
        GRANT,
        /** The body is message {@code first}. */
        EAGER,
        /** Message {@code first} has {@code second} bytes, and still lacks a grant. */
        WAITING,
        /** Shows that the sender is alive. */
        HEARTBEAT,
        /** Closes a connection. From the sending end, {@code first} is the number of messages that it has sent. */
        BYE,
        /** Fails a connection, for the reason in the body. {@code first} is as for BYE. */
        ABORT
    }

    private @Nullable PacketBuffer buffer;
    private long address;
    private long bodyBytes;

    ControlPacket in(PacketBuffer room, long bytes) {
        buffer = room;
        address = room.address;
        bodyBytes = bytes - HEADER_BYTES;
        return this;
    }

    /** Starts to write a packet without a body. */
    ControlPacket begin(long secret, Kind kind, long addressee, long first, long second) {
        C.MEMORY.set(JAVA_LONG, address, secret);
        C.MEMORY.set(JAVA_INT, address + 8, kind.ordinal());
        C.MEMORY.set(JAVA_LONG, address + 16, addressee);
        C.MEMORY.set(JAVA_LONG, address + 24, first);
        C.MEMORY.set(JAVA_LONG, address + 32, second);
        return withTag(0);
    }

    ControlPacket withTag(int tag) {
        C.MEMORY.set(JAVA_INT, address + 12, tag);
        return this;
    }

    /** Takes a body that has been written in place. */
    ControlPacket withBodyBytes(long bytes) {
        bodyBytes = bytes;
        return this;
    }

    ControlPacket withBody(long from, long bytes) {
        MemorySegment.copy(C.MEMORY, from, C.MEMORY, body(), bytes);
        return withBodyBytes(bytes);
    }

    /** Takes as much of a body as fits. */
    ControlPacket withBody(byte[] bytes) {
        bodyBytes = Math.min(bytes.length, MAX_BODY_BYTES);
        MemorySegment.copy(bytes, 0, C.MEMORY, JAVA_BYTE, body(), (int) bodyBytes);
        return this;
    }

    /** Returns whether this is a whole packet from a peer that knows an endpoint's secret. */
    boolean proves(long secret) {
        return bodyBytes >= 0
                && bodyBytes <= MAX_BODY_BYTES
                && C.MEMORY.get(JAVA_LONG, address) == secret
                && Integer.compareUnsigned(C.MEMORY.get(JAVA_INT, address + 8), KINDS.length) < 0;
    }

    Kind kind() {
        return KINDS[C.MEMORY.get(JAVA_INT, address + 8)];
    }

    PacketBuffer buffer() {
        return requireNonNull(buffer);
    }

    int tag() {
        return C.MEMORY.get(JAVA_INT, address + 12);
    }

    long addressee() {
        return C.MEMORY.get(JAVA_LONG, address + 16);
    }

    long first() {
        return C.MEMORY.get(JAVA_LONG, address + 24);
    }

    long second() {
        return C.MEMORY.get(JAVA_LONG, address + 32);
    }

    long body() {
        return address + HEADER_BYTES;
    }

    long bodyBytes() {
        return bodyBytes;
    }

    byte[] copyOfBody() {
        return C.at(body(), bodyBytes).toArray(JAVA_BYTE);
    }
}
