package dev.ringway.gpu.internal;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.DataType;
import dev.ringway.gpu.Program;
import dev.ringway.gpu.Prototypes;
import dev.ringway.gpu.internal.binding.Api;
import dev.ringway.gpu.internal.binding.Structs;
import dev.ringway.gpu.internal.binding.Symbol;
import dev.ringway.gpu.internal.binding.VersionedStruct;
import dev.ringway.harness.Child;
import dev.ringway.harness.Probe;
import dev.ringway.harness.Tools;
import dev.ringway.natives.Struct;
import dev.ringway.spi.Accelerator.Platform;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The binding against NCCL's header, and the kernels against the real NVRTC. Neither needs a GPU. */
class NcclHeadersTest {
    private static final int RELEASE = 23_203;

    @Test
    void functionsLayoutsAndConstantsMatch(@TempDir Path folder) throws IOException {
        Prototypes prototypes = new Prototypes(folder, Prototypes.nvidiaOptions(), "nccl.h", "nccl_device.h");
        Stream.of(Symbol.values())
                .filter(symbol -> !symbol.name().startsWith("RCCL"))
                .forEach(symbol -> prototypes.expect(symbol.names.getFirst(), symbol.signature));
        Probe probe = prototypes
                .probe
                .value("(int) NCCL_API_MAGIC", VersionedStruct.MAGIC)
                .value("NCCL_CONFIG_UNDEF_INT", VersionedStruct.UNSET)
                .value("((ncclSimInfo_t) NCCL_SIM_INFO_INITIALIZER).magic", Structs.SIMULATION_MAGIC)
                .value("sizeof(ncclCommProperties_t) <= " + Structs.OUTPUT_BYTES, 1)
                .value("sizeof(struct ncclDevComm) <= " + Structs.OUTPUT_BYTES, 1)
                .offset("ncclTeam_t", "nRanks", 0)
                .offset("ncclTeam_t", "rank", 4)
                .size("ncclTeam_t", 12)
                .value("ncclUint8", Api.BYTES)
                .value("ncclInvalidUsage", Api.INVALID_USAGE)
                .value("ncclScalarDevice", Api.SCALAR_ON_DEVICE)
                .value("NCCL_SUSPEND_MEM", Api.SUSPEND_MEMORY)
                .value("ncclStatGpuMemSuspend", Api.MEMORY_SUSPENDABLE)
                .value("ncclStatGpuMemSuspended", Api.MEMORY_IS_SUSPENDED)
                .value("ncclStatGpuMemPersist", Api.MEMORY_PERSISTENT)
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
        expect(probe, "ncclConfig_t", "NCCL_CONFIG_INITIALIZER", Structs.CONFIG);
        expect(probe, "ncclCollConfig_t", "NCCL_COLLCONFIG_INITIALIZER", Structs.CALL_CONFIG);
        expect(probe, "ncclDevCommRequirements_t", "NCCL_DEV_COMM_REQUIREMENTS_INITIALIZER", Structs.REQUIREMENTS);
        Map.of(
                        "ncclCommProperties_t",
                        Structs.PROPERTIES,
                        "ncclSimInfo_t",
                        Structs.SIMULATION,
                        "ncclEncryptionConfig_t",
                        Structs.ENCRYPTION)
                .forEach((type, struct) ->
                        struct.layout(RELEASE).offsets().forEach((field, at) -> probe.offset(type, field, at)));
        probe.check(folder);
    }

    /** Expects a structure's layout, and that each field starts as the header's initializer sets it. */
    private static void expect(Probe probe, String type, String initializer, VersionedStruct struct) {
        Struct layout = struct.layout(RELEASE);
        MemorySegment initial = struct.allocate(Arena.ofAuto(), Map.of(), RELEASE);
        probe.struct(type, layout.size(), layout.offsets());
        layout.offsets().forEach((field, at) -> {
            String value = "((" + type + ") " + initializer + ")." + field;
            if (!field.equals("version")) {
                probe.value(
                        "sizeof(" + value + ") == 1 ? (long) " + value + " == " + initial.get(JAVA_BYTE, at)
                                + " : (int) (long) " + value + " == " + initial.get(ValueLayout.JAVA_INT_UNALIGNED, at)
                                + "L",
                        1);
            }
        });
    }

    @Test
    void nvrtcCompilesTheKernels() {
        Map<String, String> variables = Map.of(
                "RINGWAY_LIBRARY_PATH",
                Tools.prefix("gpu-headers").resolve("lib").toString());
        assertThat(Child.run(Child.java(List.of(), Build.class), variables).lines())
                .hasSize(6)
                .allMatch(line -> line.endsWith("ELF"));
    }

    static final class Build {
        public static void main(String[] arguments) {
            for (DataType type : List.of(DataType.INT8, DataType.FLOAT16, DataType.BFLOAT16, DataType.COMPLEX128)) {
                byte[] code = Program.compile(Platform.CUDA, "sm_90", BiasKernel.SOURCE, BiasKernel.optionsOf(type));
                System.out.println(type + " " + new String(code, 1, 3, US_ASCII));
            }
            for (String source : List.of(BucketKernel.SOURCE, NcclWindow.SOURCE)) {
                System.out.println(new String(Program.compile(Platform.CUDA, "sm_90", source), 1, 3, US_ASCII));
            }
        }
    }
}
