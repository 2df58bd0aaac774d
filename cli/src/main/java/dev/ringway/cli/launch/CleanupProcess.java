package dev.ringway.cli.launch;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.ringway.internal.support.Log;
import dev.ringway.internal.support.Uninterruptibles;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A small process that cleans up after the launcher, even if the launcher is killed. It reads the ranks' process ids
 * from a pipe, and when the pipe closes it ends them and deletes the launcher's folder. Unlike code inside a rank, this
 * also works on ranks that are stopped or stuck.
 */
public final class CleanupProcess implements AutoCloseable {
    /** A folder that is deleted afterwards, if it has been made. */
    final Path folder =
            Path.of(System.getProperty("java.io.tmpdir"), "ringway-" + Long.toHexString(new SecureRandom().nextLong()));

    private final Process process;

    CleanupProcess() throws IOException {
        List<String> command = new ArrayList<>(Installation.java());
        command.addAll(List.of(
                "-Xmx32m",
                "-XX:+UseSerialGC",
                "-Xint",
                "-cp",
                System.getProperty("java.class.path"),
                CleanupProcess.class.getName(),
                folder.toString()));
        ProcessBuilder builder = new ProcessBuilder(command)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment().keySet().removeAll(Set.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"));
        process = builder.start();
    }

    void watch(Process rank) throws IOException {
        process.outputWriter().append(rank.pid() + "\n").flush();
    }

    @Override
    public void close() {
        try {
            process.getOutputStream().close();
        } catch (IOException endedAlready) {
            Log.debug("the janitor has ended", endedAlready);
        }
        Uninterruptibles.await(Duration.ofSeconds(10), process::waitFor);
        delete(folder);
    }

    /**
     * Runs the clean-up process.
     *
     * @param arguments the folder
     */
    public static void main(String[] arguments) throws IOException {
        ProcessTerminator terminator = new ProcessTerminator();
        // The clean-up runs in a shutdown hook, because Ctrl-C reaches this process too.
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            terminator.terminateAll();
            delete(Path.of(arguments[0]));
        }));
        BufferedReader pids = new BufferedReader(new InputStreamReader(System.in, US_ASCII));
        for (String pid = pids.readLine(); pid != null; pid = pids.readLine()) {
            ProcessHandle.of(Long.parseLong(pid)).ifPresent(terminator::add);
        }
    }

    private static void delete(Path folder) {
        try (Stream<Path> paths = Files.walk(folder)) {
            paths.sorted(Comparator.reverseOrder())
                    .forEach(path -> path.toFile().delete());
        } catch (IOException | UncheckedIOException gone) {
            Log.debug("nothing to delete in " + folder);
        }
    }
}
