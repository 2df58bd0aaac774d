package dev.ringway.internal.call;

import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.internal.memory.HostBuffer;
import java.util.StringJoiner;

/** The type, count and kind of memory of each buffer in a list, which must be equal on all ranks. Immutable. */
final class ListLayout {
    private static final int MAX_RUNS_SHOWN = 12;
    private static final int COUNT_SHIFT = 6;
    private static final int ON_DEVICE = 1 << 5;
    private static final long INDEX_FACTOR = 0xD1342543DE82EF95L;

    final long digest;
    private final long[] entries;

    ListLayout(Buffer[] buffers) {
        entries = new long[buffers.length];
        long hash = buffers.length;
        for (int i = 0; i < buffers.length; i++) {
            Buffer buffer = buffers[i];
            entries[i] = buffer.count() << COUNT_SHIFT
                    | (buffer instanceof HostBuffer ? 0 : ON_DEVICE)
                    | buffer.type().ordinal();
            // The terms do not depend on each other, so the processor works on several at once.
            hash += FlightRecorder.mix(i * INDEX_FACTOR, entries[i]);
        }
        digest = hash;
    }

    /** Returns a text such as {@code [FLOAT32 x 64 (200 times), INT64 x 1]}. */
    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(", ", "[", "]");
        int next = 0;
        for (int runs = 0; next < entries.length && runs < MAX_RUNS_SHOWN; runs++) {
            int first = next++;
            while (next < entries.length && entries[next] == entries[first]) {
                next++;
            }
            text.add(
                    DataType.values()[(int) entries[first] & (ON_DEVICE - 1)] + " x " + (entries[first] >>> COUNT_SHIFT)
                            + ((entries[first] & ON_DEVICE) != 0 ? " on a GPU" : "")
                            + (next - first > 1 ? " (" + (next - first) + " times)" : ""));
        }
        if (next < entries.length) {
            // The digest shows that two lists differ, even if they start alike.
            text.add("and " + (entries.length - next) + " more with digest " + Integer.toHexString((int) digest));
        }
        return text.toString();
    }
}
