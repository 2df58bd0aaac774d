package dev.ringway.cli;

import dev.ringway.cli.launch.Launcher;
import dev.ringway.cli.launch.Program;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Implements {@code ringway run}. */
@Command(
        name = "run",
        description = "Starts a program as the ranks of a job.",
        customSynopsis = "ringway run -n N [OPTIONS] [JVM options] (File.java | -cp PATH Main | -jar app.jar) [args]")
final class RunCommand implements Callable<Integer> {
    @Mixin
    private JobOptions job = new JobOptions();

    @Option(
            names = "--keep-going",
            description = "Let the other ranks run on when one fails. Succeed if any of them does.")
    private boolean keepGoing;

    @CommandLine.Unmatched
    private List<String> jvmOptions = new ArrayList<>();

    @Parameters(hidden = true)
    private List<String> rest = new ArrayList<>();

    @Override
    public Integer call() throws IOException, InterruptedException {
        Program program =
                Program.parse(Stream.concat(jvmOptions.stream(), rest.stream()).toList());
        return new Launcher(job.layout(1), keepGoing, true).run(program);
    }
}
