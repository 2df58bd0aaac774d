package dev.ringway.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ringway.Group;
import dev.ringway.cli.launch.LaunchOption;
import java.util.List;
import java.util.Map;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The subcommands, as picocli reads them. */
@Command(
        name = "ringway",
        mixinStandardHelpOptions = true,
        scope = CommandLine.ScopeType.INHERIT,
        versionProvider = Commands.Version.class,
        description = "Collective communication for the JVM.",
        subcommands = {
            RunCommand.class,
            BenchCommand.class,
            TuneCommand.class,
            InfoCommand.class,
            StatusCommand.class,
            ClasspathCommand.class
        })
final class Commands {
    private Commands() {}

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {
                "Ringway " + requireNonNullElse(Group.class.getPackage().getImplementationVersion(), "(unreleased)")
            };
        }
    }

    /** Runs a subcommand, and returns its status. */
    static int execute(String... arguments) {
        CommandLine command = new CommandLine(new Commands())
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExecutionExceptionHandler((failure, failed, _) -> Main.report(failed.getCommandName(), failure));
        Map<String, CommandLine> subcommands = command.getSubcommands();
        JobOptions.addTo(requireNonNull(subcommands.get("run")), List.of(LaunchOption.values()));
        for (String name : List.of("bench", "tune")) {
            JobOptions.addTo(
                    requireNonNull(subcommands.get(name)),
                    List.of(LaunchOption.RANKS, LaunchOption.NODES, LaunchOption.NODE_RANK, LaunchOption.MASTER));
        }
        return command.execute(arguments);
    }
}
