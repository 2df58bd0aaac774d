package dev.ringway.cli.program;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What each rank runs.
 *
 * @param main the words that name the program to {@code java}: a class, a source file, or an option and its value
 */
public record Program(List<String> jvmOptions, List<String> classPath, List<String> main, List<String> arguments) {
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
                List.of(main.getName()),
                arguments);
    }

    /**
     * Reads a command line as {@code java} does.
     *
     * @param ownOptions takes an option of the launcher's from the head of the queue, and returns whether there was one
     */
    public static Program parse(List<String> words, Predicate<Deque<String>> ownOptions) throws IOException {
        List<String> options = new ArrayList<>();
        List<String> classPath = new ArrayList<>();
        Deque<String> rest = new ArrayDeque<>(words);
        while (!rest.isEmpty()) {
            if (ownOptions.test(rest)) {
                continue;
            }
            String word = rest.remove();
            if (word.startsWith("@")) {
                ArgumentFile.read(existingFile(word.substring(1))).reversed().forEach(rest::push);
            } else if (word.equals("-jar")) {
                String jar = existingFile(valueOf(word, rest)).toString();
                return new Program(options, withLibraries(List.of(jar)), List.of(word, jar), List.copyOf(rest));
            } else if (word.equals("-m") || word.equals("--module") || word.startsWith("--module=")) {
                List<String> module = List.of("--module", valueOf(word, rest));
                return new Program(options, withLibraries(classPath), module, List.copyOf(rest));
            } else if (CLASS_PATH_OPTIONS.contains(word) || word.startsWith("--class-path=")) {
                classPath.add(valueOf(word, rest));
            } else if (OPTIONS_WITH_VALUE.contains(word)) {
                options.addAll(List.of(word, valueOf(word, rest)));
            } else if (word.startsWith("-")) {
                options.add(word);
            } else {
                if (word.endsWith(".java")) {
                    existingFile(word);
                } else if (classPath.isEmpty()) {
                    classPath.add(requireNonNullElse(System.getenv("CLASSPATH"), "."));
                }
                return new Program(options, withLibraries(classPath), List.of(word), List.copyOf(rest));
            }
        }
        throw new IllegalArgumentException("no program is given; name File.java, -cp PATH Main or -jar app.jar");
    }

    /** The libraries come first, as the archive of their classes serves only a class path that starts with them. */
    private static List<String> withLibraries(List<String> classPath) {
        return Stream.concat(Installation.libraries().stream(), classPath.stream())
                .toList();
    }

    /** Returns the value of an option: what follows its equals sign, or else the next word. */
    public static String valueOf(String option, Queue<String> rest) {
        if (option.contains("=")) {
            return option.substring(option.indexOf('=') + 1);
        }
        if (rest.isEmpty()) {
            throw new IllegalArgumentException(option + " needs a value");
        }
        return rest.remove();
    }

    private static Path existingFile(String name) {
        if (!Files.isRegularFile(Path.of(name))) {
            throw new IllegalArgumentException("there is no file " + name);
        }
        return Path.of(name);
    }

    /**
     * Returns a program that {@code java} runs with Ringway on its class path, and without compiling anything.
     *
     * @param folder where files may be made for it; the folder does not exist yet
     */
    public Program prepare(Path folder) throws IOException {
        if (main.getFirst().equals("-jar")) {
            return ExecutableJar.prepare(this, folder);
        }
        return main.getFirst().endsWith(".java") ? SourceCompiler.compile(this, createPrivate(folder)) : this;
    }

    static Path createPrivate(Path folder) throws IOException {
        return Files.createDirectory(
                folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    }

    Program withMain(String... words) {
        return new Program(jvmOptions, classPath, List.of(words), arguments);
    }

    Program withClasses(Path classes) {
        return new Program(
                jvmOptions,
                Stream.concat(classPath.stream(), Stream.of(classes.toString())).toList(),
                main,
                arguments);
    }
}
