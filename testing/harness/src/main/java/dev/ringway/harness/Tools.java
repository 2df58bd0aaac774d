package dev.ringway.harness;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Finds what {@code scripts/test} installs. What is missing fails a test in CI, and elsewhere skips it. */
public final class Tools {
    /** Whether to run the long forms of the tests, as {@code scripts/test-long} does. */
    public static final boolean FULL = Boolean.getBoolean("ringway.full");

    private Tools() {}

    /** Returns the root of the checkout. */
    public static Path root() {
        return Path.of(System.getProperty("ringway.root"));
    }

    /** Returns the prefix of the conda-forge packages listed in {@code scripts/tools/NAME}. */
    public static Path prefix(String name) {
        try (Child tool = new Child(List.of(root().resolve("scripts/tool").toString(), name), Map.of())) {
            require(tool.awaitExit() == 0, name + " cannot be installed: " + tool.output());
            return Path.of(tool.output().lines().toList().getLast());
        }
    }

    /** Goes on only if a command succeeds here. */
    public static void requireWorking(String... command) {
        try (Child child = new Child(List.of(command), Map.of())) {
            require(child.awaitExit() == 0, String.join(" ", command) + " fails here: " + child.output());
        } catch (UncheckedIOException e) {
            require(false, command[0] + " is not installed");
        }
    }

    /** Goes on only if something that a test needs is here. */
    public static void require(boolean present, String otherwise) {
        if (!present && System.getenv("RINGWAY_CI") != null) {
            throw new AssertionError(otherwise);
        }
        if (!present) {
            System.err.println("skipped: " + otherwise);
        }
        assumeTrue(present, otherwise);
    }
}
