package dev.ringway.cli;

import dev.ringway.cli.bench.Benchmark;
import dev.ringway.cli.bench.Tuning;
import dev.ringway.cli.bench.Workload;
import dev.ringway.cli.launch.LaunchOptions;
import dev.ringway.cli.launch.Launcher;
import dev.ringway.cli.program.Program;
import dev.ringway.internal.bootstrap.LauncherSupport;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Implements {@code ringway tune}. */
@Command(
        name = "tune",
        description = "Times NCCL's algorithms and protocols on GPUs, and writes a table of the fastest for Ringway's"
                + " tuner. Without -n, under a launcher, it is one rank of that job.")
final class TuneCommand implements Callable<Integer> {
    @CommandLine.Spec
    private CommandLine.Model.CommandSpec spec = CommandLine.Model.CommandSpec.create();

    @Parameters(
            paramLabel = "COLLECTIVE",
            description = "One of: allreduce, allgather, reducescatter, broadcast, reduce; default the first three.")
    private List<Workload> workloads = List.of(Workload.ALLREDUCE, Workload.ALLGATHER, Workload.REDUCESCATTER);

    @Option(
            names = "--sizes",
            paramLabel = "BYTES",
            split = ",",
            description = "Sizes of the larger buffer; default 1K to 256M, in steps of 4 times.")
    private List<String> sizes = List.of("1K", "4K", "16K", "64K", "256K", "1M", "4M", "16M", "64M", "256M");

    @Option(
            names = "--output",
            paramLabel = "FILE",
            description = "The table, on rank 0's host; default ringway-tuning.csv. One that exists is added to.")
    private Path output = Path.of("ringway-tuning.csv");

    @Override
    public Integer call() throws IOException, InterruptedException {
        Tuning tuning =
                new Tuning(workloads, sizes.stream().map(Benchmark::parseSize).toList(), output);
        LaunchOptions options = JobOptions.of(spec);
        Program program = Program.ofClass(Tuning.class, tuning.arguments());
        return !options.hasLayout() && new LauncherSupport(System.getenv()).isRankOfJob()
                ? Launcher.runAsRank(program)
                : new Launcher(options, 2, false).run(program);
    }
}
