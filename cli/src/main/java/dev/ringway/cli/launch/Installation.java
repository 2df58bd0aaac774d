package dev.ringway.cli.launch;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.CommandLine;

/** Locates Java and Ringway's jars. */
public final class Installation {
    /** The flags that make Ringway fastest. */
    public static final List<String> FLAGS =
            List.of("--add-modules=jdk.incubator.vector", "--enable-native-access=ALL-UNNAMED");

    private Installation() {}

    /** Returns the jars that programs use, which are all but those of the command itself. */
    public static List<String> libraries() {
        List<Path> own = Stream.of(Installation.class, CommandLine.class)
                .map(Installation::locationOf)
                .toList();
        return classPath().stream()
                .filter(entry -> !own.contains(Path.of(entry)))
                .toList();
    }

    static List<String> classPath() {
        return Pattern.compile(File.pathSeparator)
                .splitAsStream(System.getProperty("java.class.path"))
                .filter(entry -> !entry.isEmpty())
                .map(Installation::real)
                .toList();
    }

    /** Returns the start of a command line for a JVM that leaves no file behind if it is killed. */
    static List<String> java() {
        return List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString(), "-XX:-UsePerfData");
    }

    private static Path locationOf(Class<?> type) {
        return Path.of(URI.create(
                type.getProtectionDomain().getCodeSource().getLocation().toString()));
    }

    private static String real(String entry) {
        try {
            return new File(entry).getCanonicalPath();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
