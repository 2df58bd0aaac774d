package dev.ringway.cli;

import dev.ringway.cli.bench.Benchmark;
import dev.ringway.cli.bench.Format;
import dev.ringway.cli.bench.MemoryKind;
import dev.ringway.cli.bench.Workload;
import dev.ringway.cli.launch.LaunchOptions;
import dev.ringway.cli.launch.Launcher;
import dev.ringway.cli.program.Program;
import dev.ringway.internal.bootstrap.LauncherSupport;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Implements {@code ringway bench}. */
@Command(
        name = "bench",
        description =
                "Times a collective on float32 and checks its results. Without -n, under a launcher, it is one rank of that job.")
final class BenchCommand implements Callable<Integer> {
    @CommandLine.Spec
    private CommandLine.Model.CommandSpec spec = CommandLine.Model.CommandSpec.create();

    @Parameters(paramLabel = "COLLECTIVE", description = "One of: ${COMPLETION-CANDIDATES}.")
    private Workload workload = Workload.ALLREDUCE;

    @Option(
            names = "--sizes",
            paramLabel = "BYTES",
            split = ",",
            description = "Sizes of the larger buffer; default 8,256,4K,64K,1M,16M,64M.")
    private List<String> sizes = List.of("8", "256", "4K", "64K", "1M", "16M", "64M");

    @Option(names = "--memory", description = "One of: ${COMPLETION-CANDIDATES}; default native.")
    private MemoryKind memory = MemoryKind.NATIVE;

    @Option(
            names = "--buffers",
            paramLabel = "N",
            description = "Pairs of buffers that the calls take turns on; default 4.")
    private int pairs = 4;

    @Option(names = "--format", description = "One of: ${COMPLETION-CANDIDATES}; default table.")
    private Format format = Format.TABLE;

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (pairs < 1) {
            throw new IllegalArgumentException("--buffers must be at least 1");
        }
        Benchmark benchmark =
                new Benchmark(workload, sizes.stream().map(Benchmark::parseSize).toList(), memory, format, pairs);
        LaunchOptions options = JobOptions.of(spec);
        Program program = Program.ofClass(Benchmark.class, benchmark.arguments());
        // The command's own JVM has no optimising compiler, so even a single rank needs another.
        return !options.hasLayout() && new LauncherSupport(System.getenv()).isRankOfJob()
                ? Launcher.runAsRank(program)
                : new Launcher(options, 2, false).run(program);
    }
}
