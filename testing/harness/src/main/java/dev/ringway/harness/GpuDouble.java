package dev.ringway.harness;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.ringway.internal.support.Backoff;
import dev.ringway.spi.Accelerator.Platform;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * Simulates the GPUs that a test machine lacks. It builds the doubles in {@code native/gpu/src/test/cpp}, of the
 * driver, the run-time compiler and NCCL or RCCL, which work on host memory. A process that is started with {@link
 * #variables} sees four GPUs; streams are asynchronous, kernels run, and ranks may be threads or processes.
 */
public final class GpuDouble {
    private static final Path SOURCES = Tools.root().resolve("native/gpu/src/test/cpp");
    private static @Nullable Path built;

    private GpuDouble() {}

    /**
     * Returns the environment of a process that uses the doubles.
     *
     * @param scratch a folder in which the job's ranks meet
     */
    public static Map<String, String> variables(Platform platform, Path scratch) {
        Path folder = build();
        return Map.of(
                "RINGWAY_GPU", platform.name(),
                "RINGWAY_LIBRARY_PATH", folder + ":" + folder.resolve("collectives"),
                "RINGWAY_KERNEL_CACHE", folder.resolve("kernels").toString(),
                "DOUBLE_FOLDER", scratch.toString());
    }

    /** Returns a {@code RINGWAY_LIBRARY_PATH} that has a GPU, but neither NCCL nor RCCL. */
    public static String pathWithoutCollectives() {
        return build().toString();
    }

    private static synchronized Path build() {
        if (built != null) {
            return built;
        }
        Tools.requireWorking("g++", "--version");
        try (Stream<Path> files = Files.list(SOURCES)) {
            CRC32 checksum = new CRC32();
            for (Path file : files.sorted().toList()) {
                checksum.update(Files.readAllBytes(file));
            }
            Path folder = Tools.root().resolve("native/gpu/target/double-" + Long.toHexString(checksum.getValue()));
            // Several test JVMs may want the doubles at once, and one must not rewrite a library that another has
            // loaded.
            try (FileChannel lock =
                    FileChannel.open(Files.createDirectories(folder).resolve("lock"), CREATE, WRITE)) {
                if (!Backoff.await(Child.TIMEOUT, () -> tryLock(lock))) {
                    throw new AssertionError("another process does not finish building the doubles in " + folder);
                }
                if (!Files.exists(folder.resolve("complete"))) {
                    compileInto(folder);
                }
            }
            built = folder;
            return folder;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns whether it has got a file's lock, which lasts until the file is closed. */
    private static boolean tryLock(FileChannel file) {
        try {
            return file.tryLock() != null;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void compileInto(Path folder) throws IOException {
        Files.createDirectories(folder.resolve("collectives"));
        Path driver = folder.resolve("libdriverdouble.so");
        compile("driver.cpp", driver);
        compile("compiler.cpp", folder.resolve("libcompilerdouble.so"), "-DSOURCES=\"" + SOURCES + "\"");
        compile("nccl.cpp", folder.resolve("collectives/libnccl.so.2"), driver.toString());
        compile("nccl.cpp", folder.resolve("collectives/librccl.so.1"), driver.toString(), "-DRCCL");
        for (String name : List.of("libcuda.so.1", "libamdhip64.so.6", "libnvrtc.so.12", "libhiprtc.so.6")) {
            Files.deleteIfExists(folder.resolve(name));
            Files.createSymbolicLink(
                    folder.resolve(name),
                    Path.of(name.contains("rtc") ? "libcompilerdouble.so" : "libdriverdouble.so"));
        }
        Files.createFile(folder.resolve("complete"));
    }

    private static void compile(String source, Path library, String... more) {
        List<String> command = new ArrayList<>(List.of("g++", "-std=c++20", "-shared", "-fPIC", "-pthread"));
        command.addAll(List.of("-o", library.toString(), SOURCES.resolve(source).toString()));
        command.addAll(List.of(more));
        Child.run(command, Map.of());
    }
}
