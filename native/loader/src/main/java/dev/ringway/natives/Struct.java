package dev.ringway.natives;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The layout of a C structure, with the padding that a compiler adds. Immutable. */
public final class Struct {
    private static final Pattern FIELD = Pattern.compile("([bsilfdp])(?:\\[([0-9]+)])? (\\S+)");

    private final Map<String, Long> offsets = new LinkedHashMap<>();
    private final long size;

    /**
     * Lays out fields such as {@code "i count"} or {@code "b[128] name"}, with the letters of {@link C#signature}. A
     * nested structure is spelt out as {@code "l source.count"}, with any padding at its edges.
     */
    public Struct(String... fields) {
        long end = 0;
        long alignment = 1;
        for (String field : fields) {
            Matcher parts = FIELD.matcher(field);
            if (!parts.matches()) {
                throw new IllegalArgumentException("not a field: " + field);
            }
            long width = C.layout(field.charAt(0)).byteSize();
            long offset = Math.ceilDiv(end, width) * width;
            offsets.put(parts.group(3), offset);
            end = offset + width * (parts.group(2) == null ? 1 : Long.parseLong(parts.group(2)));
            alignment = Math.max(alignment, width);
        }
        size = Math.ceilDiv(end, alignment) * alignment;
    }

    public long size() {
        return size;
    }

    public long offset(String field) {
        Long offset = offsets.get(field);
        if (offset == null) {
            throw new IllegalArgumentException("no field " + field + " among " + offsets.keySet());
        }
        return offset;
    }

    /** Returns the offset of every field, in order. */
    public Map<String, Long> offsets() {
        return Collections.unmodifiableMap(offsets);
    }

    /** Returns an instance that is all zeros. */
    public MemorySegment allocate(Arena arena) {
        return arena.allocate(size, Long.BYTES);
    }
}
