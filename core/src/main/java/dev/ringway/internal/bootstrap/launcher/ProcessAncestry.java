package dev.ringway.internal.bootstrap.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.ringway.internal.health.control.ControlServer;
import dev.ringway.internal.support.Variables;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The processes that started this one, nearest first. Variables are inherited, so only the ancestors' own can tell
 * which launcher is the innermost. Where {@code /proc} does not show them, nothing is known.
 */
public final class ProcessAncestry {
    /**
     * One such process.
     *
     * @param variables what it was started with; none if they cannot be read
     * @param isRank tells whether it is a rank of a job now
     */
    record Ancestor(long pid, Variables variables, List<String> command, BooleanSupplier isRank) {}

    private ProcessAncestry() {}

    /** Returns the ancestors of this process. Each is read only if the stream gets that far. */
    static Stream<Ancestor> ofThisProcess() {
        return Stream.iterate(
                        ProcessHandle.current().parent(),
                        Optional::isPresent,
                        process -> process.orElseThrow().parent())
                .map(process -> process.orElseThrow().pid())
                .map(pid -> new Ancestor(
                        pid,
                        new Variables(environmentOf(pid)),
                        words(pid, "cmdline"),
                        () -> !controlPortsOf(pid).isEmpty()));
    }

    /** MPICH exports no name for a job. On every host, though, its proxy is told the one address of mpiexec. */
    static @Nullable String hydraJob() {
        return ofThisProcess()
                .flatMap(ancestor -> ancestor.command.stream()
                        .dropWhile(word -> !word.equals("--control-port"))
                        .skip(1)
                        .limit(1))
                .findFirst()
                .map(address -> "hydra/" + address)
                .orElse(null);
    }

    public static Map<String, String> environmentOf(long pid) {
        Map<String, String> environment = new HashMap<>();
        for (String entry : words(pid, "environ")) {
            int equals = entry.indexOf('=');
            if (equals > 0) {
                environment.putIfAbsent(entry.substring(0, equals), entry.substring(equals + 1));
            }
        }
        return environment;
    }

    /** Returns the port of each rank in a process, which it tells by the names of the control threads. */
    public static List<Integer> controlPortsOf(long pid) {
        List<Integer> ports = new ArrayList<>();
        for (String name : threadNamesOf(pid)) {
            if (name.startsWith(ControlServer.THREAD_PREFIX)
                    && name.matches(ControlServer.THREAD_PREFIX + "[0-9]{1,5}")) {
                ports.add(Integer.parseInt(name.substring(ControlServer.THREAD_PREFIX.length())));
            }
        }
        return ports;
    }

    public static List<String> threadNamesOf(long pid) {
        return Stream.of(requireNonNullElse(new File("/proc/" + pid + "/task").list(), new String[0]))
                .map(thread ->
                        String.join("", words(pid, "task/" + thread + "/comm")).strip())
                .toList();
    }

    private static List<String> words(long pid, String file) {
        try {
            return List.of(new String(Files.readAllBytes(Path.of("/proc/" + pid, file)), UTF_8).split("\0"));
        } catch (IOException endedOrHidden) {
            return List.of();
        }
    }
}
