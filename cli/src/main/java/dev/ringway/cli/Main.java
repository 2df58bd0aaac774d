package dev.ringway.cli;

import dev.ringway.CollectiveException;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.util.List;
import java.util.Optional;

/** The entry point of the {@code ringway} command. */
public final class Main {
    private static final int FAILURE = 1;
    private static final int USAGE = 2;

    private Main() {}

    /**
     * Runs a subcommand and exits with its status.
     *
     * @param arguments the command line
     */
    public static void main(String[] arguments) throws Exception {
        boolean runs = arguments.length > 0 && arguments[0].equals("run");
        System.exit(runs ? run(List.of(arguments).subList(1, arguments.length)) : Commands.execute(arguments));
    }

    private static int run(List<String> words) throws Exception {
        try {
            Optional<String> help = RunCommand.helpOption(words);
            return help.isPresent() ? Commands.execute("run", help.get()) : RunCommand.run(words);
        } catch (IOException | RuntimeException failure) {
            return report("run", failure);
        }
    }

    /** Prints a failure that is no bug and returns the status for it, or throws it again. */
    static int report(String command, Exception failure) throws Exception {
        if (!(failure instanceof IllegalArgumentException
                || failure instanceof IOException
                || failure instanceof CollectiveException)) {
            throw failure;
        }
        System.err.println("ringway " + command + ": "
                + (failure instanceof FileSystemException ? failure : failure.getMessage()));
        return failure instanceof IllegalArgumentException ? USAGE : FAILURE;
    }
}
