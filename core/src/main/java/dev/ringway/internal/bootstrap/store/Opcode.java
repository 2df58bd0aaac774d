package dev.ringway.internal.bootstrap.store;

import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * The requests of the TCPStore protocol, in the order of their codes. A request is its code and then its fields: in
 * {@link #fields}, {@code k} is a key, {@code v} a value, {@code l} and {@code i} are integers of 8 and 4 bytes, and
 * after {@code *} comes a count of the fields that follow. Keys and values follow their 8-byte length. All is
 * little-endian.
 */
enum Opcode {
    VALIDATE("i"),
    SET("kv"),
    COMPARE_SET("kvv"),
    GET("k"),
    ADD("kl"),
    CHECK("*k"),
    WAIT("*k"),
    COUNT_KEYS(""),
    DELETE_KEY("k"),
    APPEND("kv"),
    MULTI_GET("*k"),
    MULTI_SET("*kv"),
    CANCEL_WAIT(""),
    PING("i"),
    QUEUE_PUSH("kv"),
    QUEUE_POP("k"),
    QUEUE_LENGTH("k"),
    LIST_KEYS(""),
    BARRIER("kl");

    static final int MAGIC = 0x3C85F7CE;
    static final int MAX_KEY_BYTES = 8 << 10;
    static final int MAX_VALUE_BYTES = 8 << 20;
    static final int MAX_KEYS = 128 << 10;

    final String fields;

    Opcode(String fields) {
        this.fields = fields;
    }

    static ByteBuffer number(long value) {
        return ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN).putLong(0, value);
    }

    static ByteBuffer blob(byte[] value) {
        return ByteBuffer.allocate(Long.BYTES + value.length)
                .put(number(value.length))
                .put(value)
                .flip();
    }

    static ByteBuffer flag(int value) {
        return ByteBuffer.wrap(new byte[] {(byte) value});
    }

    static long numberOf(ByteBuffer bytes) {
        return bytes.order(ByteOrder.LITTLE_ENDIAN).remaining() == Integer.BYTES ? bytes.getInt() : bytes.getLong();
    }

    static int bounded(ByteBuffer bytes, int most) throws ProtocolException {
        long length = numberOf(bytes);
        if (length < 0 || length > most) {
            throw new ProtocolException(
                    "a length of " + Long.toUnsignedString(length) + " is past the store's limit of " + most);
        }
        return (int) length;
    }
}
