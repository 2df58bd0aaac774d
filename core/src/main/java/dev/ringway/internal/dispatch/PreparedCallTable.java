package dev.ringway.internal.dispatch;

import dev.ringway.internal.call.GroupCall;
import java.util.Arrays;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The prepared forms of the shapes of call that a group has made lately. It is the only place where a group remembers
 * work from one call to the next. Owned by the driving thread.
 *
 * <p>The table has a fixed size. A shape is kept in one of a few slots that follow its hash. If all are taken, one
 * entry is prepared again for the new shape, so even a program whose counts never repeat allocates nothing here.
 */
final class PreparedCallTable {
    private static final int SLOT_BITS = 7;
    private static final int SLOTS = 1 << SLOT_BITS;
    private static final int PROBES = 4;
    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

    private final BiConsumer<GroupCall, PreparedCall> preparer;
    private final @Nullable PreparedCall[] slots = new PreparedCall[SLOTS];

    /** Serves every uneven call. Its offsets depend on its blocks, which are not part of its shape. */
    private final PreparedCall uneven = new PreparedCall();

    private int evictions;

    PreparedCallTable(BiConsumer<GroupCall, PreparedCall> preparer) {
        this.preparer = preparer;
    }

    /** Returns the prepared form of a collective. It is valid until the next call of this method. */
    PreparedCall get(GroupCall call) {
        if (call.isUneven()) {
            preparer.accept(call, uneven);
            return uneven;
        }
        long shape = call.shape();
        int home = (int) ((shape * GOLDEN_RATIO + call.count()) * GOLDEN_RATIO >>> (Long.SIZE - SLOT_BITS));
        for (int probe = 0; probe < PROBES; probe++) {
            PreparedCall entry = slots[(home + probe) & (SLOTS - 1)];
            if (entry == null) {
                return prepare(call, home + probe);
            }
            if (entry.shape == shape && entry.count == call.count() && entry.inPlace == call.isInPlace()) {
                return entry;
            }
        }
        return prepare(call, home + (evictions++ & (PROBES - 1)));
    }

    private PreparedCall prepare(GroupCall call, int index) {
        int slot = index & (SLOTS - 1);
        PreparedCall entry = slots[slot];
        if (entry == null) {
            entry = new PreparedCall();
            slots[slot] = entry;
        }
        entry.shape = call.shape();
        entry.count = call.count();
        entry.inPlace = call.isInPlace();
        preparer.accept(call, entry);
        return entry;
    }

    /** Forgets every entry, as is needed when the routes change. */
    void clear() {
        Arrays.fill(slots, null);
    }
}
