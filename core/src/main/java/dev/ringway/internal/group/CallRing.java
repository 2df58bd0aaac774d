package dev.ringway.internal.group;

import dev.ringway.Blocks;
import dev.ringway.internal.watch.Journal;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The last calls of one kind. The caller writes, without a lock or a fence; any thread may read. */
final class CallRing {
    private static final int CALLS = 64;

    private final long[] words = new long[4 * CALLS];
    private final @Nullable String[] operators = new String[CALLS];
    private final @Nullable Blocks[] blocks = new Blocks[CALLS];
    private final AtomicLong written = new AtomicLong();
    private final AtomicLong ended = new AtomicLong();

    long nextNumber() {
        return written.getPlain() + 1;
    }

    void add(GroupCall call, long shape, @Nullable String operator, @Nullable Blocks shared) {
        long number = nextNumber();
        int slot = (int) number & (CALLS - 1);
        // As in a sequence lock: a reader that sees any of this also sees that the slot's last call is too old.
        VarHandle.storeStoreFence();
        words[4 * slot] = shape;
        words[4 * slot + 1] = call.count;
        words[4 * slot + 2] = call.signature;
        words[4 * slot + 3] = call.tag;
        if (operator != null || shared != null || operators[slot] != null || blocks[slot] != null) {
            operators[slot] = operator;
            blocks[slot] = shared;
        }
        written.setRelease(number);
    }

    /** Counts a call that has ended well. Only whoever drives the group may call this. */
    void end() {
        ended.setRelease(ended.getPlain() + 1);
    }

    long started() {
        return written.getAcquire();
    }

    long ended() {
        return ended.getAcquire();
    }

    Journal.@Nullable Entry entry(long number) {
        if (number < 1 || number > started()) {
            return null;
        }
        int slot = (int) number & (CALLS - 1);
        long[] copy = Arrays.copyOfRange(words, 4 * slot, 4 * slot + 4);
        String operator = operators[slot];
        Blocks shared = blocks[slot];
        VarHandle.loadLoadFence();
        return started() - number >= CALLS - 1
                ? null
                : new Journal.Entry(copy[2], CallShape.describe(copy[0], copy[1], (int) copy[3], operator, shared));
    }

    /** Returns a text such as "call 41, barrier()". */
    String title(String noun, long number) {
        Journal.Entry entry = entry(number);
        return noun + " " + number + (entry == null ? "" : ", " + entry.description());
    }
}
