package dev.ringway.internal.support.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collection;
import java.util.function.BiConsumer;

/** Encodes fields, big-endian, each of variable size after its length. Owned by one thread. */
public final class WireWriter {
    private ByteBuffer bytes = ByteBuffer.allocate(128);

    public WireWriter put(int value) {
        room(Integer.BYTES).putInt(value);
        return this;
    }

    public WireWriter put(long value) {
        room(Long.BYTES).putLong(value);
        return this;
    }

    public WireWriter put(boolean value) {
        return put(value ? 1 : 0);
    }

    public WireWriter put(byte[] value) {
        put(value.length).room(value.length).put(value);
        return this;
    }

    public WireWriter put(String value) {
        return put(value.getBytes(UTF_8));
    }

    public WireWriter put(InetAddress value) {
        return put(value.getAddress());
    }

    public WireWriter put(Collection<Integer> values) {
        return put(values, (value, out) -> out.put(value.intValue()));
    }

    public <T> WireWriter put(Collection<T> values, BiConsumer<T, WireWriter> element) {
        put(values.size());
        values.forEach(value -> element.accept(value, this));
        return this;
    }

    public byte[] toBytes() {
        return Arrays.copyOf(bytes.array(), bytes.position());
    }

    private ByteBuffer room(int needed) {
        if (bytes.remaining() < needed) {
            bytes = ByteBuffer.allocate(2 * (bytes.position() + needed)).put(bytes.flip());
        }
        return bytes;
    }
}
