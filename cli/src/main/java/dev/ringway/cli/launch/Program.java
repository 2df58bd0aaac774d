package dev.ringway.cli.launch;

import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import java.util.zip.ZipException;

/**
 * What each rank runs.
 *
 * @param main the main class, or a source file
 */
public record Program(List<String> jvmOptions, List<String> classPath, String main, List<String> arguments) {
    private static final Set<String> CLASS_PATH_OPTIONS = Set.of("-cp", "-classpath", "--class-path");
    private static final Set<String> OPTIONS_WITH_VALUE = Set.of(
            "-p",
            "--module-path",
            "--upgrade-module-path",
            "--add-modules",
            "--add-opens",
            "--add-exports",
            "--add-reads",
            "--patch-module",
            "--limit-modules",
            "--enable-native-access");

    /** Makes a program of one of the command's own classes. */
    public static Program ofClass(Class<?> main, List<String> arguments) {
        return new Program(
                List.of(),
                withLibraries(Installation.classPath()).stream().distinct().toList(),
                main.getName(),
                arguments);
    }

    /** Reads a command line as {@code java} does. */
    public static Program parse(List<String> words) throws IOException {
        List<String> options = new ArrayList<>();
        List<String> classPath = new ArrayList<>();
        ArrayDeque<String> rest = new ArrayDeque<>(words);
        while (!rest.isEmpty()) {
            String word = rest.remove();
            if (word.equals("-jar")) {
                String jar = valueOf(word, rest);
                return new Program(options, withLibraries(List.of(jar)), mainClassOf(jar), List.copyOf(rest));
            } else if (CLASS_PATH_OPTIONS.contains(word) || word.startsWith("--class-path=")) {
                classPath.add(word.contains("=") ? word.substring(word.indexOf('=') + 1) : valueOf(word, rest));
            } else if (OPTIONS_WITH_VALUE.contains(word)) {
                options.add(word);
                options.add(valueOf(word, rest));
            } else if (word.startsWith("-")) {
                options.add(word);
            } else {
                if (word.endsWith(".java")) {
                    requireFile(word);
                } else if (classPath.isEmpty()) {
                    classPath.add(requireNonNullElse(System.getenv("CLASSPATH"), "."));
                }
                return new Program(options, withLibraries(classPath), word, List.copyOf(rest));
            }
        }
        throw new IllegalArgumentException("no program is given; name File.java, -cp PATH Main or -jar app.jar");
    }

    /** The libraries come first, as the archive of their classes serves only a class path that starts with them. */
    private static List<String> withLibraries(List<String> classPath) {
        return Stream.concat(Installation.libraries().stream(), classPath.stream())
                .toList();
    }

    private static String valueOf(String option, Queue<String> rest) {
        if (rest.isEmpty()) {
            throw new IllegalArgumentException(option + " needs a value");
        }
        return rest.remove();
    }

    private static void requireFile(String name) {
        if (!Files.isRegularFile(Path.of(name))) {
            throw new IllegalArgumentException("there is no file " + name);
        }
    }

    /** With {@code -jar}, {@code java} would ignore the class path that has Ringway on it. */
    private static String mainClassOf(String jar) throws IOException {
        requireFile(jar);
        try (JarFile file = new JarFile(jar)) {
            String main = file.getManifest() == null
                    ? null
                    : file.getManifest().getMainAttributes().getValue("Main-Class");
            if (main == null) {
                throw new IllegalArgumentException(
                        jar + " has no Main-Class in its manifest; use -cp " + jar + " and name the class");
            }
            return main.strip();
        } catch (ZipException e) {
            throw new IllegalArgumentException(jar + " is not a jar: " + e.getMessage(), e);
        }
    }

    boolean isSource() {
        return main.endsWith(".java");
    }

    Program compiledTo(Path classes, String mainClass) {
        return new Program(
                jvmOptions,
                Stream.concat(classPath.stream(), Stream.of(classes.toString())).toList(),
                mainClass,
                arguments);
    }

    /**
     * Returns the options that load classes from the archive that {@code bin/ringway} has made, if they may be used.
     */
    private List<String> archiveOptions() {
        String archive = System.getProperty("ringway.archive");
        boolean hasOwn = jvmOptions.stream()
                .anyMatch(option -> option.matches("-Xshare.*|-XX:.?(AOT|Shared|ArchiveClasses|AutoCreateShared).*"));
        return archive == null || hasOwn
                ? List.of()
                : List.of("-XX:SharedArchiveFile=" + archive, "-Xlog:cds=off,aot=off");
    }

    List<String> commandLine() {
        return Stream.of(
                        Installation.java(),
                        Installation.FLAGS,
                        archiveOptions(),
                        jvmOptions,
                        List.of("-cp", String.join(File.pathSeparator, classPath), main),
                        arguments)
                .flatMap(List::stream)
                .toList();
    }
}
