package dev.ringway.gpu.internal;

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
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The fields of {@code ncclConfig_t} that {@code RINGWAY_NCCL_CONFIG} sets, as in {@code minCTAs=4,maxCTAs=8}. */
record Config(Map<String, String> values) {
    static final String VARIABLE = "RINGWAY_NCCL_CONFIG";
    static final int MAGIC = 0xcafebeef;
    static final int UNSET = Integer.MIN_VALUE;

    /** Each field in order, with the first release that has it. */
    private static final SequencedMap<String, Integer> SINCE = new LinkedHashMap<>();

    static {
        since(21_700, "blocking", "cgaClusterSize", "minCTAs", "maxCTAs", "netName");
        since(21_800, "splitShare");
        since(22_600, "trafficClass");
        since(22_700, "commName", "collnetEnable", "CTAPolicy", "shrinkShare", "nvlsCTAs");
        since(22_800, "nChannelsPerNetPeer", "nvlinkCentricSched");
        since(22_900, "graphUsageMode", "numRmaCtx");
        since(23_003, "maxP2pPeers");
        since(23_007, "graphStreamOrdering");
        since(23_100, "launchOrderImplicit", "numRmaSig", "rmaEagerInit", "hostCftMode");
        since(23_200, "nvlsHostMode");
    }

    static final Struct LAYOUT = new Struct(Stream.concat(
                    Stream.of("l size", "i magic", "i version"),
                    SINCE.keySet().stream().map(field -> (isText(field) ? "p " : "i ") + field))
            .toArray(String[]::new));

    /** NCCL keeps the pointer to a name, so these strings are never freed. */
    private static final Map<String, Long> TEXTS = new ConcurrentHashMap<>();

    private static void since(int version, String... fields) {
        Stream.of(fields).forEach(field -> SINCE.put(field, version));
    }

    private static boolean isText(String field) {
        return field.endsWith("Name");
    }

    /** Reads the variable, and refuses a field that this version of the library would silently ignore. */
    static Config of(Map<String, String> settings, int version) {
        return new Variables(settings).parse(VARIABLE, "", text -> parse(text, version));
    }

    private static Config parse(String text, int version) {
        Map<String, String> values = new TreeMap<>(Map.of("blocking", "0"));
        for (String item : text.isEmpty() ? new String[0] : text.split("\\s*,\\s*", -1)) {
            String[] parts = item.split("\\s*=\\s*", 2);
            Integer since = SINCE.get(parts[0]);
            if (since == null || parts.length < 2) {
                throw new IllegalArgumentException(
                        "expected FIELD=VALUE, not \"" + item + "\"; the fields are " + SINCE.keySet());
            }
            if (since > version) {
                throw new IllegalArgumentException(parts[0] + " needs release " + NcclLibrary.describe(since)
                        + ", and this is " + NcclLibrary.describe(version));
            }
            if (!isText(parts[0]) && !parts[1].matches("-?[0-9]{1,9}")) {
                throw new IllegalArgumentException(parts[0] + " takes a whole number");
            }
            values.put(parts[0], parts[1]);
        }
        if (values.containsKey("minCTAs") && !values.containsKey("maxCTAs")) {
            throw new IllegalArgumentException("the library takes minCTAs only together with maxCTAs");
        }
        return new Config(values);
    }

    MemorySegment toStruct(Arena arena, int version) {
        MemorySegment struct = LAYOUT.allocate(arena);
        // The padding is filled too, because a later release may put a field there.
        for (long at = 0; at < LAYOUT.size(); at += Integer.BYTES) {
            struct.set(JAVA_INT, at, UNSET);
        }
        struct.set(JAVA_LONG, LAYOUT.offset("size"), LAYOUT.size());
        struct.set(JAVA_INT, LAYOUT.offset("magic"), MAGIC);
        struct.set(
                JAVA_INT,
                LAYOUT.offset("version"),
                Math.min(version, SINCE.lastEntry().getValue()));
        for (String field : SINCE.keySet()) {
            String value = values.get(field);
            if (isText(field)) {
                struct.set(
                        JAVA_LONG,
                        LAYOUT.offset(field),
                        value == null ? 0 : TEXTS.computeIfAbsent(value, Libc::strdup));
            } else if (value != null) {
                struct.set(JAVA_INT, LAYOUT.offset(field), Integer.parseInt(value));
            }
        }
        return struct;
    }
}
