package dev.ringway.gpu.internal;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.DataType;
import dev.ringway.gpu.Program;
import dev.ringway.gpu.Prototypes;
import dev.ringway.harness.Child;
import dev.ringway.harness.Probe;
import dev.ringway.harness.Tools;
import dev.ringway.spi.Accelerator.Platform;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The binding against NCCL's header, and the bias kernel against the real NVRTC. Neither needs a GPU. */
class NcclHeadersTest {
    @Test
    void functionsLayoutsAndConstantsMatch(@TempDir Path folder) throws IOException {
        Prototypes prototypes = new Prototypes(folder, Prototypes.nvidiaOptions(), "nccl.h");
        Stream.of(Symbol.values())
                .filter(symbol -> !symbol.name().startsWith("RCCL"))
                .forEach(symbol -> prototypes.expect(symbol.names.getFirst(), symbol.signature));
        Probe probe = prototypes
                .probe
                .struct("ncclConfig_t", Config.LAYOUT.size(), Config.LAYOUT.offsets())
                .value("(int) NCCL_API_MAGIC", Config.MAGIC)
                .value("NCCL_CONFIG_UNDEF_INT", Config.UNSET)
                .size("ncclUniqueId", Api.ID_BYTES)
                .value("ncclRemoteError", Api.REMOTE_ERROR)
                .value("ncclInProgress", Api.IN_PROGRESS)
                .value("ncclTimeout", Api.TIMEOUT)
                .value("ncclScalarHostImmediate", Api.SCALAR_ON_HOST)
                .value("NCCL_WIN_COLL_SYMMETRIC", Api.WINDOW_SYMMETRIC)
                .value("ncclSum", Reductions.SUM)
                .value("ncclProd", Reductions.PRODUCT)
                .value("ncclMax", Reductions.MAX)
                .value("ncclMin", Reductions.MIN)
                .value("ncclAvg", Reductions.AVERAGE);
        for (String name :
                "Int8 Uint8 Int32 Uint32 Int64 Uint64 Float16 Bfloat16 Float32 Float64 Float8_e4m3 Float8_e5m2"
                        .split(" ", -1)) {
            probe.value(
                    "nccl" + name.replace("_", ""), Reductions.typeOf(DataType.valueOf(name.toUpperCase(Locale.ROOT))));
        }
        probe.check(folder);
    }

    @Test
    void nvrtcCompilesTheBiasKernel() {
        Map<String, String> variables = Map.of(
                "RINGWAY_LIBRARY_PATH",
                Tools.prefix("gpu-headers").resolve("lib").toString());
        assertThat(Child.run(Child.java(List.of(), Build.class), variables).lines())
                .hasSize(4)
                .allMatch(line -> line.endsWith("ELF"));
    }

    static final class Build {
        public static void main(String[] arguments) {
            for (DataType type : List.of(DataType.INT8, DataType.FLOAT16, DataType.BFLOAT16, DataType.COMPLEX128)) {
                byte[] code = Program.compile(Platform.CUDA, "sm_90", BiasKernel.SOURCE, BiasKernel.optionsOf(type));
                System.out.println(type + " " + new String(code, 1, 3, US_ASCII));
            }
        }
    }
}
