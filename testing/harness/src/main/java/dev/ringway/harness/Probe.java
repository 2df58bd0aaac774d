package dev.ringway.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Checks a binding's numbers against what the C compiler makes of the real headers, and compiles other C for tests. */
public final class Probe {
    private final List<String> options;
    private final List<String> headers;
    private final Map<String, Long> expected = new LinkedHashMap<>();

    /** Starts a probe of some headers, with compiler options such as {@code -I} and {@code -D}. */
    public Probe(List<String> options, String... headers) {
        this.options = options;
        this.headers = List.of(headers);
    }

    /** Expects an integer or pointer expression, such as a constant's name, to have a value. */
    public Probe value(String expression, long value) {
        expected.put(expression, value);
        return this;
    }

    public Probe size(String type, long bytes) {
        return value("sizeof(" + type + ")", bytes);
    }

    public Probe offset(String type, String field, long offset) {
        return value("offsetof(" + type + ", " + field + ")", offset);
    }

    /** Expects a structure's size and offsets. A field whose name starts with {@code _} is padding, and is skipped. */
    public Probe struct(String type, long bytes, Map<String, Long> offsets) {
        offsets.forEach((field, offset) -> {
            if (!field.startsWith("_")) {
                offset(type, field, offset);
            }
        });
        return size(type, bytes);
    }

    /** Compiles and runs the probe in a folder, and fails with every number that differs. */
    public void check(Path folder) {
        if (expected.isEmpty()) {
            throw new AssertionError("the probe expects nothing");
        }
        StringBuilder source = new StringBuilder("#include <stddef.h>\n#include <stdio.h>\n");
        headers.forEach(header -> source.append("#include <" + header + ">\n"));
        source.append("int main(void) {\n");
        expected.keySet().forEach(text -> source.append("  printf(\"%lld\\n\", (long long) (" + text + "));\n"));
        Path program = compile(source + "}\n", folder.resolve("probe"), options);
        Iterator<String> actual = Child.run(program.toString()).lines().iterator();
        List<String> differences = new ArrayList<>();
        expected.forEach((expression, value) -> {
            long found = Long.parseLong(actual.next());
            if (found != value) {
                differences.add(expression + " is " + found + " in C and " + value + " in Java");
            }
        });
        if (!differences.isEmpty()) {
            throw new AssertionError(String.join("\n", differences));
        }
    }

    /** Compiles C source to a shared library, and returns that. */
    public static Path library(String source, Path output, String... options) {
        List<String> all = new ArrayList<>(List.of("-shared", "-fPIC", "-Wl,-soname," + output.getFileName()));
        all.addAll(List.of(options));
        return compile(source, output, all);
    }

    /** Compiles C source to a program, and returns that. */
    public static Path compile(String source, Path output, List<String> options) {
        Tools.requireWorking("gcc", "--version");
        Path file = output.resolveSibling(output.getFileName() + ".c");
        try {
            Files.createDirectories(output.toAbsolutePath().getParent());
            Files.writeString(file, source);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        List<String> command = new ArrayList<>(List.of("gcc", "-o", output.toString(), file.toString()));
        command.addAll(options);
        Child.run(command, Map.of());
        return output;
    }
}
