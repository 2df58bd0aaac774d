package dev.ringway.internal.support.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Decodes what {@link WireWriter} wrote. No length can exceed the bytes that are really there. Owned by one thread. */
public final class WireReader {
    /** Decodes one element of a list. */
    public interface Element<T> {
        T read(WireReader in) throws IOException;
    }

    private final ByteBuffer bytes;

    public WireReader(ByteBuffer bytes) {
        this.bytes = bytes;
    }

    public int getInt() throws ProtocolException {
        return holding(Integer.BYTES).getInt();
    }

    public long getLong() throws ProtocolException {
        return holding(Long.BYTES).getLong();
    }

    public boolean getBoolean() throws ProtocolException {
        return getInt() != 0;
    }

    public <E> E getOneOf(E[] constants) throws ProtocolException {
        int index = getInt();
        if (index < 0 || index >= constants.length) {
            throw new ProtocolException("a message has the unknown constant " + index);
        }
        return constants[index];
    }

    public byte[] getBytes() throws ProtocolException {
        int length = getInt();
        holding(length);
        byte[] value = new byte[length];
        bytes.get(value);
        return value;
    }

    public String getString() throws ProtocolException {
        return new String(getBytes(), UTF_8);
    }

    public InetAddress getAddress() throws IOException {
        return InetAddress.getByAddress(getBytes());
    }

    public List<Integer> getInts() throws IOException {
        return getList(WireReader::getInt);
    }

    public <T> List<T> getList(Element<T> element) throws IOException {
        int count = getInt();
        holding(count);
        List<T> values = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            values.add(element.read(this));
        }
        return List.copyOf(values);
    }

    private ByteBuffer holding(int needed) throws ProtocolException {
        if (needed < 0 || needed > bytes.remaining()) {
            throw new ProtocolException("a message is shorter than its fields");
        }
        return bytes;
    }
}
