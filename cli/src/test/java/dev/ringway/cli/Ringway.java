package dev.ringway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.harness.Child;
import dev.ringway.harness.Tools;
import java.util.List;
import java.util.Map;

/** Runs the command for tests. */
final class Ringway {
    private Ringway() {}

    static Child start(Map<String, String> variables, String... arguments) {
        return new Child(Child.java(List.of("-XX:TieredStopAtLevel=1"), Main.class, arguments), variables);
    }

    static Child start(String... arguments) {
        return start(Map.of(), arguments);
    }

    static String run(String... arguments) {
        try (Child command = start(arguments)) {
            return command.finish();
        }
    }

    /** Runs a command that has to fail, and returns its output. */
    static String fail(String... arguments) {
        try (Child command = start(arguments)) {
            assertThat(command.awaitExit()).as(command.output()).isNotZero();
            return command.output();
        }
    }

    static String example(String name) {
        return Tools.root().resolve("examples").resolve(name).toString();
    }
}
