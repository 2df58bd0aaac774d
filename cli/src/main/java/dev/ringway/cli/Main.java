package dev.ringway.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ringway.CollectiveException;
import dev.ringway.Group;
import java.io.IOException;
import java.nio.file.FileSystemException;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The entry point of the {@code ringway} command. */
@Command(
        name = "ringway",
        mixinStandardHelpOptions = true,
        scope = CommandLine.ScopeType.INHERIT,
        versionProvider = Main.Version.class,
        description = "Collective communication for the JVM.",
        subcommands = {
            RunCommand.class,
            BenchCommand.class,
            InfoCommand.class,
            StatusCommand.class,
            ClasspathCommand.class
        })
public final class Main {
    private Main() {}

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {
                "Ringway " + requireNonNullElse(Group.class.getPackage().getImplementationVersion(), "(unreleased)")
            };
        }
    }

    /**
     * Runs a subcommand and exits with its status.
     *
     * @param arguments the command line
     */
    public static void main(String[] arguments) {
        CommandLine command = new CommandLine(new Main())
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExecutionExceptionHandler(Main::report);
        // Options that `run` does not know go to the JVM, and the words after the program go to the program.
        requireNonNull(command.getSubcommands().get("run"))
                .setStopAtPositional(true)
                .setUnmatchedArgumentsAllowed(true)
                .setPosixClusteredShortOptionsAllowed(false);
        System.exit(command.execute(arguments));
    }

    private static int report(Exception failure, CommandLine command, CommandLine.ParseResult parsed) throws Exception {
        if (!(failure instanceof IllegalArgumentException
                || failure instanceof IOException
                || failure instanceof CollectiveException)) {
            throw failure;
        }
        command.getErr()
                .println("ringway " + command.getCommandName() + ": "
                        + (failure instanceof FileSystemException ? failure : failure.getMessage()));
        return failure instanceof IllegalArgumentException ? CommandLine.ExitCode.USAGE : CommandLine.ExitCode.SOFTWARE;
    }
}
