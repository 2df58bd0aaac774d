package dev.ringway.arrays.internal.device;

import dev.ringway.harness.Probe;
import dev.ringway.harness.Tools;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CufftHeaderTest {
    /** The header comes only with the library, which is a large download. */
    @Test
    @Tag("long")
    void theBindingHasTheHeadersNumbers(@TempDir Path folder) {
        List<String> includes = List.of("cufft", "gpu-headers").stream()
                .map(tool -> "-I" + Tools.prefix(tool).resolve("targets/x86_64-linux/include"))
                .toList();
        Probe probe = new Probe(includes, "cufft.h")
                .value("CUFFT_FORWARD", Cufft.FORWARD)
                .value("CUFFT_INVERSE", Cufft.INVERSE)
                .size("cufftHandle", Integer.BYTES)
                .value(
                        "__builtin_types_compatible_p(typeof(cufftMakePlanMany64), cufftResult(int, int, long long*, long long*,"
                                + " long long, long long, long long*, long long, long long, cufftType, long long, size_t*))",
                        1);
        for (Cufft.Kind kind : Cufft.Kind.values()) {
            probe.value("CUFFT_" + kind, kind.code);
        }
        probe.check(folder);
    }
}
