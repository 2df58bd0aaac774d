package dev.ringway.cli;

import dev.ringway.cli.launch.LaunchOption;
import dev.ringway.cli.launch.LaunchOptions;
import java.util.List;
import picocli.CommandLine;

/** Adds the launcher's options to picocli's model of a command. */
final class JobOptions {
    private JobOptions() {}

    static void addTo(CommandLine command, List<LaunchOption> options) {
        for (LaunchOption option : options) {
            CommandLine.Model.OptionSpec.Builder spec = CommandLine.Model.OptionSpec.builder(
                            option.names().toArray(String[]::new))
                    .description(option.description);
            command.getCommandSpec()
                    .addOption((option.label == null
                                    ? spec
                                    : spec.paramLabel(option.label).type(String.class))
                            .build());
        }
    }

    /** Returns the values that picocli has found for them. */
    static LaunchOptions of(CommandLine.Model.CommandSpec command) {
        LaunchOptions options = new LaunchOptions();
        for (LaunchOption option : LaunchOption.values()) {
            String value = command.commandLine().getParseResult().matchedOptionValue(option.toString(), "");
            if (!value.isEmpty()) {
                options.set(option, value);
            }
        }
        return options;
    }
}
