package dev.ringway.arrays.internal.device;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.ringway.DataType;
import dev.ringway.gpu.Device;
import dev.ringway.gpu.Program;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Some files of kernels, and the macros to compile them with. */
record Source(List<String> files, List<String> options) {
    /** The threads in every block. */
    static final int THREADS = 256;

    /** How many steps each thread of the stencil takes along its axis. */
    static final int DEPTH = 8;

    static Source kernels(DataType type) {
        return ofElements("kernels.cu", type);
    }

    static Source operators(DataType type) {
        return ofElements("operators.cu", type);
    }

    private static Source ofElements(String file, DataType type) {
        return of(
                List.of("elements.cu", file),
                type,
                "-DPARTS=" + (type.isComplex() ? 2 : 1),
                "-DUNROLL=" + unroll(type));
    }

    /**
     * Returns the stencil's source for the numbers that a thread holds side by side, the distance between samples along
     * x, and each band's reach.
     */
    static Source stencil(DataType type, int width, long xStep, int z, int y, int x) {
        // Three blocks leave a thread 80 registers, which hold a band of reach 1 but not of 2.
        int resident = Math.max(z, Math.max(y, x)) > 1 ? 2 : 3;
        return of(
                List.of("stencil.cu"),
                type,
                "-DWIDTH=" + width,
                "-DDEPTH=" + DEPTH,
                "-DRESIDENT=" + resident,
                "-DX_STEP=" + xStep,
                "-DREACH_Z=" + z,
                "-DREACH_Y=" + y,
                "-DREACH_X=" + x);
    }

    private static Source of(List<String> files, DataType type, String... macros) {
        Stream<String> common = Stream.of(
                "-std=c++17",
                "-DTHREADS=" + THREADS,
                "-DREAL=" + (realOf(type) == DataType.FLOAT32 ? "float" : "double"));
        return new Source(files, Stream.concat(common, Stream.of(macros)).toList());
    }

    static DataType realOf(DataType type) {
        return type == DataType.FLOAT32 || type == DataType.COMPLEX64 ? DataType.FLOAT32 : DataType.FLOAT64;
    }

    /** Returns the elements of each array that a thread loads at once: 32 bytes, which covers the memory's latency. */
    static int unroll(DataType type) {
        return 32 / type.byteSize();
    }

    String text() {
        return files.stream().map(Source::read).collect(Collectors.joining("\n"));
    }

    private static String read(String file) {
        try (InputStream in = requireNonNull(Source.class.getResourceAsStream(file), file)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Program compileFor(Device device) {
        return device.compile(text(), options.toArray(String[]::new));
    }
}
