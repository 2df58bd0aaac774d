package dev.ringway.gpu.internal.binding;

import dev.ringway.internal.support.Log;
import dev.ringway.internal.support.Variables;
import dev.ringway.natives.Libc;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The fields of {@code ncclConfig_t} that {@code RINGWAY_NCCL_CONFIG} sets, as in {@code minCTAs=4,maxCTAs=8}. */
public record Config(Map<String, String> values) {
    static final String VARIABLE = "RINGWAY_NCCL_CONFIG";

    /** Before this release, a communicator that does not block keeps its state in the calling thread. */
    private static final int SAFE_WITHOUT_BLOCKING = 22_703;

    /** Reads the variable, and refuses a field that this version of the library would silently ignore. */
    public static Config of(Map<String, String> settings, int version) {
        return new Variables(settings).parse(VARIABLE, "", text -> parse(text, version));
    }

    private static Config parse(String text, int version) {
        Map<String, String> values = Structs.CONFIG.parse(text, version);
        if (values.containsKey("minCTAs") && !values.containsKey("maxCTAs")) {
            throw new IllegalArgumentException("the library takes minCTAs only together with maxCTAs");
        }
        values.putIfAbsent("blocking", "1");
        if (version < SAFE_WITHOUT_BLOCKING && isZero(values.put("blocking", "1"))) {
            Log.warn(VARIABLE + " has blocking=0, which is left out because it is unsafe before release "
                    + NcclLibrary.describe(SAFE_WITHOUT_BLOCKING));
        }
        return new Config(values);
    }

    private static boolean isZero(@Nullable String number) {
        return number != null && number.matches("-?0+");
    }

    /** Returns whether the communicator blocks. The library's own variable takes precedence. */
    public boolean blocks() {
        return !isZero(valueOf("blocking", "NCCL_COMM_BLOCKING"));
    }

    /** Returns whether a derived communicator would share its parent's resources, and with them its abort flag. */
    public boolean sharesResources() {
        return Stream.of(
                        valueOf("splitShare", "NCCL_COMM_SPLIT_SHARE_RESOURCES"),
                        valueOf("shrinkShare", "NCCL_COMM_SHRINK_SHARE_RESOURCES"))
                .anyMatch(value -> value != null && !isZero(value));
    }

    private @Nullable String valueOf(String field, String variable) {
        String stated = Libc.getenv(variable);
        return stated != null ? stated : values.get(field);
    }

    public MemorySegment toStruct(Arena arena, int version) {
        return Structs.CONFIG.allocate(arena, values, version);
    }
}
