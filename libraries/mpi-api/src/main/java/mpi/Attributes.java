package mpi;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The values that a program has attached to a communicator, a datatype or a window. Any thread may use them. */
final class Attributes {
    /** The keys below this one are predefined. */
    private static final int FIRST_FREE_KEY = 100;

    private static final AtomicInteger NEXT_KEY = new AtomicInteger(FIRST_FREE_KEY);

    private final Map<Integer, Object> values = new ConcurrentHashMap<>();

    static int createKey() {
        return NEXT_KEY.getAndIncrement();
    }

    /** Throws unless the program has made a key. A key is never used again, so freeing one needs no more than this. */
    static void requireOwnKey(int key) {
        if (key < FIRST_FREE_KEY || key >= NEXT_KEY.get()) {
            throw new MPIException(MPI.ERR_KEYVAL, "the attribute key " + key + " did not come from createKeyval()");
        }
    }

    void predefine(int key, Object value) {
        values.put(key, value);
    }

    void set(int key, @Nullable Object value) {
        requireOwnKey(key);
        values.compute(key, (_, _) -> value);
    }

    @Nullable
    Object get(int key) {
        if (key < 0 || key >= FIRST_FREE_KEY) {
            requireOwnKey(key);
        }
        return values.get(key);
    }

    void copyFrom(Attributes other) {
        values.putAll(other.values);
    }
}
