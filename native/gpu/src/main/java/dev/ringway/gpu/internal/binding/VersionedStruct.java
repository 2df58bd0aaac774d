package dev.ringway.gpu.internal.binding;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ringway.internal.support.Variables;
import dev.ringway.natives.Libc;
import dev.ringway.natives.Struct;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SequencedMap;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * One of the library's structures that start with a size, a magic number and a version, and gain fields from release to
 * release. Users set the fields by their C names, as in {@code minCTAs=4,maxCTAs=8}. Immutable once it has been built.
 */
public final class VersionedStruct {
    public static final int MAGIC = 0xcafebeef;

    /** The value of an {@code int} that the library is to choose. */
    public static final int UNSET = Integer.MIN_VALUE;

    /**
     * A field.
     *
     * @param type a letter of {@link Struct}; {@code p} is a text
     * @param since the first release that has it, or 0 if users cannot set it
     */
    private record Field(char type, String name, long initial, int since) {}

    /** The library keeps the pointer to a text, so these strings are never freed. */
    private static final Map<String, Long> TEXTS = new ConcurrentHashMap<>();

    private final int magic;
    private final SequencedMap<String, Field> fields = new LinkedHashMap<>();

    VersionedStruct(int magic) {
        this.magic = magic;
    }

    /** Appends fields such as {@code "b flag"} or {@code "i count=4"}. An {@code int} without a value starts unset. */
    VersionedStruct since(int version, String... declarations) {
        for (String declaration : declarations) {
            String[] parts = declaration.split("[ =]", -1);
            char type = declaration.charAt(0);
            long initial = parts.length > 2 ? Long.parseLong(parts[2]) : type == 'i' ? UNSET : 0;
            fields.put(parts[1], new Field(type, parts[1], initial, version));
        }
        return this;
    }

    /** Returns the layout that a release has, as far as it is known here. */
    public Struct layout(int version) {
        return new Struct(Stream.concat(
                        Stream.of("l size", "i magic", "i version"),
                        fieldsOf(version).map(field -> field.type + " " + field.name))
                .toArray(String[]::new));
    }

    private Stream<Field> fieldsOf(int version) {
        return fields.values().stream().filter(field -> field.since <= version);
    }

    /** Reads a list of fields with their values, and refuses one that a release would silently ignore. */
    public SortedMap<String, String> parse(String text, int version) {
        SortedMap<String, String> values = new TreeMap<>();
        // A text may itself hold commas, as a list of algorithms does.
        for (String item : text.isBlank() ? new String[0] : text.strip().split("\\s*,\\s*(?=\\w+\\s*=)", -1)) {
            String[] parts = item.split("\\s*=\\s*", 2);
            Field field = fields.get(parts[0]);
            if (field == null || field.since == 0 || parts.length < 2) {
                throw new IllegalArgumentException("expected FIELD=VALUE, not \"" + item + "\"; the fields are "
                        + fields.values().stream()
                                .filter(each -> each.since > 0)
                                .map(Field::name)
                                .toList());
            }
            if (field.since > version) {
                throw new IllegalArgumentException(field.name + " needs release " + NcclLibrary.describe(field.since)
                        + ", and this is " + NcclLibrary.describe(version));
            }
            values.put(field.name, checked(field, parts[1]));
        }
        return values;
    }

    private static String checked(Field field, String value) {
        if (field.type == 'b') {
            return Variables.flag(value) ? "1" : "0";
        }
        if (field.type != 'p' && !value.matches(field.type == 'l' ? "[0-9]{1,18}" : "-?[0-9]{1,9}")) {
            throw new IllegalArgumentException(field.name + " takes a whole number");
        }
        return value;
    }

    /** Returns an instance for a release, in which the fields without a value have their initial ones. */
    public MemorySegment allocate(Arena arena, Map<String, String> values, int version) {
        Struct layout = layout(version);
        MemorySegment struct = layout.allocate(arena);
        // The padding is filled too, because a release that is not known here may put a field there.
        for (long at = 0; at < layout.size(); at += Integer.BYTES) {
            struct.set(JAVA_INT, at, UNSET);
        }
        struct.set(JAVA_LONG, layout.offset("size"), layout.size());
        struct.set(JAVA_INT, layout.offset("magic"), magic);
        struct.set(JAVA_INT, layout.offset("version"), version);
        fieldsOf(version).forEach(field -> {
            String text = values.get(field.name);
            long value = text == null
                    ? field.initial
                    : field.type == 'p' ? TEXTS.computeIfAbsent(text, Libc::strdup) : Long.parseLong(text);
            long at = layout.offset(field.name);
            switch (field.type) {
                case 'b' -> struct.set(JAVA_BYTE, at, (byte) value);
                case 'i', 'f' -> struct.set(JAVA_INT, at, (int) value);
                default -> struct.set(JAVA_LONG, at, value);
            }
        });
        return struct;
    }
}
