package dev.ringway.cli;

import dev.ringway.cli.launch.LaunchOptions;
import dev.ringway.cli.launch.Launcher;
import dev.ringway.cli.program.Program;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import picocli.CommandLine.Command;

/** Implements {@code ringway run}. Picocli sees this command only when it is asked for help. */
@Command(
        name = "run",
        description = "Starts a program as the ranks of a job.",
        customSynopsis = "ringway run -n N [OPTIONS] [JVM options] (File.java | -cp PATH Main | -jar app.jar) [args]")
final class RunCommand {
    private static final Set<String> HELP = Set.of("-h", "--help", "-V", "--version");

    RunCommand() {}

    /** Returns the option among the launcher's that asks for help, if there is one. */
    static Optional<String> helpOption(List<String> words) {
        Deque<String> rest = new ArrayDeque<>(words);
        LaunchOptions skipped = new LaunchOptions();
        while (!rest.isEmpty() && skipped.take(rest)) {
            // The options before it do not matter.
        }
        return Optional.ofNullable(rest.peek()).filter(HELP::contains);
    }

    static int run(List<String> words) throws IOException, InterruptedException {
        LaunchOptions options = new LaunchOptions();
        Program program = Program.parse(words, options::take);
        return new Launcher(options, 1, true).run(program);
    }
}
