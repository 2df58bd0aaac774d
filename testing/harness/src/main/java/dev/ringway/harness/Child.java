package dev.ringway.harness;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ringway.internal.support.Deadline;
import dev.ringway.internal.support.TextFormat;
import dev.ringway.internal.support.Uninterruptibles;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A process that a test has started, with its two outputs merged. Closing it ends it and its descendants. */
public final class Child implements AutoCloseable {
    /** A minute less than JUnit gives a test, so that a failure shows the process's output. */
    static final Duration TIMEOUT = TextFormat.parseDuration(
                    System.getProperty("junit.jupiter.execution.timeout.default", "5m"))
            .minusMinutes(1);

    private final Process process;
    private final Thread reader;
    private final List<String> lines = new ArrayList<>();
    private boolean ended;

    /** Starts a command, with some variables added to the environment. An empty value removes one. */
    public Child(List<String> command, Map<String, String> variables) {
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().keySet().retainAll(initialVariables());
        builder.environment().putAll(variables);
        builder.environment().values().removeIf(String::isEmpty);
        try {
            process = builder.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        reader = Thread.ofPlatform().daemon().unstarted(this::read);
        reader.start();
    }

    /**
     * Returns the names of the variables that this JVM started with. Java reads its environment at first use, so it may
     * also hold what an earlier test has set for a native library.
     */
    private static List<String> initialVariables() {
        try {
            return Stream.of(Files.readString(Path.of("/proc/self/environ"), ISO_8859_1)
                            .split("\0", -1))
                    .map(setting -> setting.split("=", 2)[0])
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Runs a command, which has to succeed, and returns its output. */
    public static String run(List<String> command, Map<String, String> variables) {
        try (Child child = new Child(command, variables)) {
            return child.finish();
        }
    }

    /** Runs a command, which has to succeed, and returns its output. */
    public static String run(String... command) {
        return run(List.of(command), Map.of());
    }

    /**
     * Returns the command that runs a class with this JVM's class path and the flags of {@code ringway run}. A JVM that
     * has only the quick compiler goes without the Vector API, whose loops would crawl in it.
     */
    public static List<String> java(List<String> jvmOptions, Class<?> main, String... arguments) {
        return Stream.of(
                        List.of(
                                Path.of(System.getProperty("java.home"), "bin", "java")
                                        .toString(),
                                "-XX:-UsePerfData",
                                "-XX:+UseSerialGC",
                                "--enable-native-access=ALL-UNNAMED"),
                        jvmOptions.contains("-XX:TieredStopAtLevel=1")
                                ? List.<String>of()
                                : List.of("--add-modules=jdk.incubator.vector"),
                        jvmOptions,
                        List.of("-cp", System.getProperty("java.class.path"), main.getName()),
                        List.of(arguments))
                .flatMap(List::stream)
                .toList();
    }

    private void read() {
        try (BufferedReader output = process.inputReader(UTF_8)) {
            for (String line = output.readLine(); line != null; line = output.readLine()) {
                note(line, false);
            }
            note("", true);
        } catch (IOException closed) {
            note("", true);
        }
    }

    private synchronized void note(String line, boolean last) {
        if (!last && !line.startsWith("WARNING: Using incubator modules")) {
            lines.add(line);
        }
        ended = last;
        notifyAll();
    }

    public ProcessHandle handle() {
        return process.toHandle();
    }

    public synchronized String output() {
        return String.join("\n", lines);
    }

    /** Waits for a line that contains a text, and returns it. */
    public synchronized String awaitLine(String text) {
        Deadline deadline = Deadline.after(TIMEOUT);
        for (int next = 0; ; next++) {
            while (next == lines.size()) {
                if (ended || deadline.hasPassed()) {
                    throw new AssertionError("no line has \"" + text + "\" in:\n" + output());
                }
                try {
                    wait(100);
                } catch (InterruptedException e) {
                    throw new AssertionError("interrupted while waiting for \"" + text + "\" in:\n" + output(), e);
                }
            }
            if (lines.get(next).contains(text)) {
                return lines.get(next);
            }
        }
    }

    /** Writes a line to the process's input. */
    public void tell(String line) throws IOException {
        process.outputWriter(UTF_8).append(line + "\n").flush();
    }

    /** Sends a signal such as {@code STOP} or {@code KILL}. */
    public void signal(String name) {
        run("sh", "-c", "kill -" + name + " " + process.pid());
    }

    /** Waits for the end, and returns the exit status. */
    public int awaitExit() {
        if (!Uninterruptibles.await(TIMEOUT, process::waitFor)) {
            throw new AssertionError("process " + process.pid() + " does not end:\n" + output());
        }
        Uninterruptibles.await(Duration.ofSeconds(10), reader::join);
        return process.exitValue();
    }

    /** Waits for the end, which has to be good, and returns the output. */
    public String finish() {
        if (awaitExit() != 0) {
            throw new AssertionError("exit status " + process.exitValue() + " after:\n" + output());
        }
        return output();
    }

    @Override
    public void close() {
        List<ProcessHandle> descendants = process.descendants().toList();
        process.destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
        Uninterruptibles.await(Duration.ofSeconds(10), process::waitFor);
    }
}
