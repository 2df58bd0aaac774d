package dev.ringway.cli;

import dev.ringway.cli.bench.Benchmark;
import dev.ringway.cli.bench.Format;
import dev.ringway.cli.bench.MemoryKind;
import dev.ringway.cli.bench.Workload;
import dev.ringway.cli.launch.Launcher;
import dev.ringway.cli.launch.Program;
import dev.ringway.internal.bootstrap.LauncherSupport;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Implements {@code ringway bench}. */
@Command(
        name = "bench",
        description =
                "Times a collective on float32 and checks its results. Without -n, under a launcher, it is one rank of that job.")
final class BenchCommand implements Callable<Integer> {
    @Mixin
    private JobOptions job = new JobOptions();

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

    @Option(names = "--format", description = "One of: ${COMPLETION-CANDIDATES}; default table.")
    private Format format = Format.TABLE;

    @Override
    public Integer call() throws IOException, InterruptedException {
        Benchmark benchmark =
                new Benchmark(workload, sizes.stream().map(Benchmark::parseSize).toList(), memory, format);
        if (job.ranks == null && job.nodes == 1 && new LauncherSupport(System.getenv()).isRankOfJob()) {
            return benchmark.run();
        }
        return new Launcher(job.layout(2), false, false).run(Program.ofClass(Benchmark.class, benchmark.arguments()));
    }
}
