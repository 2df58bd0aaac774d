package dev.ringway.ncclnet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.harness.Child;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Runs the scenarios of {@code contract.c}, a C program that loads the plugin as NCCL does. */
final class ContractProgram {
    private static Path program;

    private ContractProgram() {}

    private static synchronized Path program() {
        if (program == null) {
            program = Installed.compile("contract.c", Installed.MODULE.resolve("target/programs"));
        }
        return program;
    }

    /**
     * Runs scenarios, all of which have to pass, and returns the output.
     *
     * @param settings variables, as {@code NAME=value}
     */
    static String run(String flavour, int version, String scenarios, String... settings) {
        Map<String, String> variables = new HashMap<>();
        Stream.concat(
                        Stream.of(
                                "LD_LIBRARY_PATH=" + Installed.folder(),
                                "LANG=C.UTF-8",
                                "JAVA_HOME=",
                                "JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1",
                                "RINGWAY_OFI_PROVIDER=tcp",
                                "RINGWAY_OFI_DEVICES=lo,lo,lo+lo,lo+lo",
                                "RINGWAY_PLUGIN_PLATFORM=none",
                                "RINGWAY_LIVENESS=4"),
                        Stream.of(settings))
                .map(setting -> setting.split("=", 2))
                .forEach(parts -> variables.put(parts[0], parts[1]));
        List<String> names = Pattern.compile(" ")
                .splitAsStream(scenarios)
                .filter(name -> !name.isEmpty())
                .toList();
        List<String> command = new ArrayList<>(
                List.of(program().toString(), "lib" + flavour + "-net-ringway.so", Integer.toString(version)));
        command.addAll(names);
        String output = Child.run(command, variables);
        names.forEach(name -> assertThat(output).contains("passed " + name));
        return output;
    }
}
