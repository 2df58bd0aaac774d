package dev.ringway.ofi.connection;

import static java.util.Objects.requireNonNull;

import java.util.BitSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Gives objects numbers that can be handed to C or to a peer. A number is never 0, and a stale or forged one finds
 * nothing. Any thread may use this, and a look-up takes no lock.
 */
public final class Handles<T> {
    /** The bits of a number that are always 0, and that a look-up ignores. */
    public static final long SPARE_BITS = 0x1ff;

    private static final int MAX_OBJECTS = 1 << 23;

    private record Entry<T>(long handle, T value) {}

    private volatile AtomicReferenceArray<@Nullable Entry<T>> entries = new AtomicReferenceArray<>(64);
    private final BitSet used = new BitSet();
    private long serial;

    /** Makes an object that knows its own number, and adds it to the table. */
    public synchronized <U extends T> U add(LongFunction<U> maker) {
        int index = used.nextClearBit(0);
        if (index == MAX_OBJECTS) {
            throw new IllegalStateException("more than " + MAX_OBJECTS + " objects are open");
        }
        if (index == entries.length()) {
            AtomicReferenceArray<@Nullable Entry<T>> larger = new AtomicReferenceArray<>(2 * index);
            used.stream().forEach(i -> larger.set(i, entries.get(i)));
            entries = larger;
        }
        long handle = (serial++ % Integer.MAX_VALUE + 1) << 32 | (long) index << 9;
        U value = maker.apply(handle);
        entries.set(index, new Entry<>(handle, value));
        used.set(index);
        return value;
    }

    public @Nullable T get(long handle) {
        AtomicReferenceArray<@Nullable Entry<T>> table = entries;
        Entry<T> entry = indexOf(handle) < table.length() ? table.get(indexOf(handle)) : null;
        return entry != null && entry.handle == (handle & ~SPARE_BITS) ? entry.value : null;
    }

    public synchronized @Nullable T remove(long handle) {
        T value = get(handle);
        if (value != null) {
            entries.set(indexOf(handle), null);
            used.clear(indexOf(handle));
        }
        return value;
    }

    /** Returns the objects that are in the table now. */
    public synchronized List<T> values() {
        return used.stream().mapToObj(i -> requireNonNull(entries.get(i)).value).toList();
    }

    private static int indexOf(long handle) {
        return (int) handle >>> 9;
    }
}
