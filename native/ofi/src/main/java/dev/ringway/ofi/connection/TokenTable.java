package dev.ringway.ofi.connection;

import dev.ringway.ofi.binding.FabricException;
import dev.ringway.ofi.binding.FabricException.Origin;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gives objects numbers that are short enough for a completion's immediate data. A peer names the objects by them. */
final class TokenTable<T> {
    static final int BITS = 25;

    /** Stands for the token of an object that has none. */
    static final int NONE = -1;

    private static final int MASK = (1 << BITS) - 1;

    private final List<@Nullable T> objects = new ArrayList<>();
    private final BitSet used = new BitSet();
    private final int first;

    /** Makes a table whose tokens start at a number that other processes cannot guess. */
    TokenTable(int random) {
        this.first = random;
    }

    int add(T object) {
        int index = used.nextClearBit(0);
        if (index > MASK) {
            throw new FabricException(Origin.HOST, "an endpoint has at most " + (MASK + 1) + " receives");
        }
        if (index == objects.size()) {
            objects.add(null);
        }
        objects.set(index, object);
        used.set(index);
        return first + index & MASK;
    }

    /** Finds an object by the low {@link #BITS} of a number. */
    @Nullable
    T get(long token) {
        int index = (int) token - first & MASK;
        return index < objects.size() ? objects.get(index) : null;
    }

    void remove(int token) {
        if (token != NONE) {
            objects.set(token - first & MASK, null);
            used.clear(token - first & MASK);
        }
    }
}
