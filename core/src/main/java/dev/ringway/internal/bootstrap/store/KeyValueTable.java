package dev.ringway.internal.bootstrap.store;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** The store's keys, values and queues, of bounded total size. Owned by the reactor's thread. */
final class KeyValueTable {
    private static final long MAX_BYTES = 256 << 20;
    private static final int ENTRY_BYTES = 128;

    private final Map<String, byte[]> values = new HashMap<>();
    private final Map<String, ArrayDeque<byte[]>> queues = new HashMap<>();
    private long bytes;

    boolean has(String key) {
        return values.containsKey(key) || queues.containsKey(key);
    }

    Set<String> keys() {
        return values.keySet();
    }

    /** Returns a value, which is empty if the key is missing. */
    byte[] get(String key) {
        return values.getOrDefault(key, new byte[0]);
    }

    void set(String key, byte[] value) throws ProtocolException {
        byte[] old = values.get(key);
        grow(cost(key, value) - (old == null ? 0 : cost(key, old)));
        values.put(key, value);
    }

    void append(String key, byte[] more) throws ProtocolException {
        byte[] old = get(key);
        if (old.length + more.length > Opcode.MAX_VALUE_BYTES) {
            throw new ProtocolException("a value would pass " + Opcode.MAX_VALUE_BYTES + " bytes");
        }
        set(
                key,
                ByteBuffer.allocate(old.length + more.length).put(old).put(more).array());
    }

    /** Returns the value afterwards. As in PyTorch, a missing key that is not set echoes what was expected. */
    byte[] compareAndSet(String key, byte[] expected, byte[] desired) throws ProtocolException {
        if (Arrays.equals(get(key), expected)) {
            set(key, desired);
        }
        return values.getOrDefault(key, expected);
    }

    long add(String key, long amount) throws ProtocolException {
        long sum = counter(key) + amount;
        set(key, Long.toString(sum).getBytes(US_ASCII));
        return sum;
    }

    long counter(String key) throws ProtocolException {
        try {
            return values.containsKey(key) ? Long.parseLong(new String(get(key), US_ASCII)) : 0;
        } catch (NumberFormatException e) {
            throw new ProtocolException("a key that is added to holds no number");
        }
    }

    boolean delete(String key) {
        byte[] old = values.remove(key);
        bytes -= old == null ? 0 : cost(key, old);
        return old != null;
    }

    void push(String key, byte[] value) throws ProtocolException {
        grow(cost(key, value));
        queues.computeIfAbsent(key, _ -> new ArrayDeque<>()).add(value);
    }

    int queueLength(String key) {
        ArrayDeque<byte[]> queue = queues.get(key);
        return queue == null ? 0 : queue.size();
    }

    /** Takes the head of a queue that is not empty. */
    byte[] pop(String key) {
        ArrayDeque<byte[]> queue = requireNonNull(queues.get(key));
        byte[] head = queue.remove();
        bytes -= cost(key, head);
        if (queue.isEmpty()) {
            queues.remove(key);
        }
        return head;
    }

    private static long cost(String key, byte[] value) {
        return (long) ENTRY_BYTES + key.length() + value.length;
    }

    private void grow(long more) throws ProtocolException {
        if (bytes + more > MAX_BYTES) {
            throw new ProtocolException("the store is full: it holds at most " + (MAX_BYTES >> 20) + " MiB");
        }
        bytes += more;
    }
}
