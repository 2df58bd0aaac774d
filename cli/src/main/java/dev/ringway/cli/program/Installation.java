package dev.ringway.cli.program;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** Locates Java and Ringway's jars. */
public final class Installation {
    /** The flags that make Ringway fastest. */
    public static final List<String> FLAGS =
            List.of("--add-modules=jdk.incubator.vector", "--enable-native-access=ALL-UNNAMED");

    private Installation() {}

    /** Returns the jars that programs use, which are all but those of the command itself. */
    public static List<String> libraries() {
        return classPath().stream().filter(entry -> !isOwn(Path.of(entry))).toList();
    }

    private static boolean isOwn(Path entry) {
        return entry.equals(locationOf(Installation.class))
                || String.valueOf(entry.getFileName()).startsWith("picocli");
    }

    static List<String> classPath() {
        return Pattern.compile(File.pathSeparator)
                .splitAsStream(System.getProperty("java.class.path"))
                .filter(entry -> !entry.isEmpty())
                .map(Installation::real)
                .toList();
    }

    static String java() {
        return Path.of(System.getProperty("java.home"), "bin", "java").toString();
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
