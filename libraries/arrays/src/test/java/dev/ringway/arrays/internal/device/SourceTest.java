package dev.ringway.arrays.internal.device;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.DataType;
import dev.ringway.gpu.Program;
import dev.ringway.harness.Child;
import dev.ringway.harness.Tools;
import dev.ringway.spi.Accelerator.Platform;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The real NVRTC and hipRTC accept the one source. Neither needs a GPU for that. */
class SourceTest {
    /** Takes the platform and an architecture. */
    public static void main(String[] arguments) {
        for (Source source : List.of(
                Source.kernels(DataType.FLOAT64),
                Source.kernels(DataType.COMPLEX64),
                Source.operators(DataType.FLOAT64),
                Source.operators(DataType.COMPLEX64),
                Source.stencil(DataType.FLOAT32, 4, 2, 2, -1, 1))) {
            byte[] code = Program.compile(
                    Platform.valueOf(arguments[0]),
                    arguments[1],
                    source.text(),
                    source.options().toArray(String[]::new));
            System.out.println(source.files().getLast() + " gives " + new String(code, 1, 3, US_ASCII));
        }
    }

    private static void assertCompiles(String platform, String architecture, Map<String, String> variables) {
        assertThat(Child.run(Child.java(List.of(), SourceTest.class, platform, architecture), variables))
                .contains("kernels.cu gives ELF", "operators.cu gives ELF", "stencil.cu gives ELF");
    }

    @Test
    void nvrtcCompilesIt() {
        assertCompiles(
                "CUDA",
                "sm_90",
                Map.of(
                        "RINGWAY_LIBRARY_PATH",
                        Tools.prefix("gpu-headers").resolve("lib").toString()));
    }

    @Test
    @Tag("long")
    void hiprtcCompilesIt() {
        Tools.require(Program.canCompile(Platform.HIP), "hipRTC is not installed");

        assertCompiles("HIP", "gfx90a", Map.of());
    }
}
