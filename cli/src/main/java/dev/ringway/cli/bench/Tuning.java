package dev.ringway.cli.bench;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import dev.ringway.Buffer;
import dev.ringway.CollectiveException;
import dev.ringway.Group;
import dev.ringway.ReduceOp;
import dev.ringway.StreamCollectives;
import dev.ringway.gpu.Device;
import dev.ringway.gpu.GpuException;
import dev.ringway.gpu.GpuStream;
import dev.ringway.gpu.nccl.Nccl;
import java.io.IOException;
import java.net.URI;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One rank of {@code ringway tune}. It times each algorithm and protocol that NCCL can use for a call, in batches of
 * about 20 ms on one stream, and rank 0 adds the winners to a table. A batch's time is the slowest rank's.
 */
public record Tuning(List<Workload> workloads, List<Long> sizes, Path output) {
    private static final List<Workload> TUNABLE = List.of(
            Workload.ALLREDUCE, Workload.ALLGATHER, Workload.REDUCESCATTER, Workload.BROADCAST, Workload.REDUCE);
    private static final double BATCH_NANOS = 20e6;
    private static final int MAX_CALLS = 500;

    public Tuning {
        workloads = workloads.stream().distinct().toList();
        if (!TUNABLE.containsAll(workloads)) {
            throw new IllegalArgumentException("NCCL has a choice of algorithms only for " + TUNABLE);
        }
        if (sizes.isEmpty() || sizes.contains(0L)) {
            throw new IllegalArgumentException("--sizes needs sizes above 0");
        }
    }

    /**
     * Runs one rank.
     *
     * @param arguments those of {@link #arguments}
     */
    public static void main(String[] arguments) {
        Tuning tuning = new Tuning(
                Stream.of(arguments[0].split(",")).map(Workload::valueOf).toList(),
                Stream.of(arguments[1].split(",")).map(Long::valueOf).toList(),
                Path.of(arguments[2]));
        try {
            tuning.run();
        } catch (IOException | CollectiveException | GpuException e) {
            System.err.println("ringway tune: " + (e instanceof FileSystemException ? e : e.getMessage()));
            System.exit(1);
        }
    }

    public List<String> arguments() {
        return List.of(
                workloads.stream().map(Workload::name).collect(Collectors.joining(",")),
                sizes.stream().map(String::valueOf).collect(Collectors.joining(",")),
                output.toAbsolutePath().toString());
    }

    private void run() throws IOException {
        if (!Device.isAvailable()) {
            throw new IOException("it times NCCL, and there is no GPU here; `ringway info` says why");
        }
        Path jar = Path.of(URI.create(
                getClass().getProtectionDomain().getCodeSource().getLocation().toString()));
        TunerTrial trial = new TunerTrial(jar.resolveSibling("libnccl-tuner-ringway.so"));
        try (Group group = Group.join();
                GpuStream stream = Device.of(group).newStream()) {
            // A table that cannot be written shows now, and not after the timing.
            append(group, "");
            List<String> rows = new ArrayList<>();
            for (Workload workload : workloads) {
                List<TuningResult> results = new ArrayList<>();
                for (long count : counts(workload, group.size())) {
                    results.add(new Run(group, stream, trial, workload, count).measure());
                    print(group, results.getLast().describe(workload));
                }
                rows.addAll(TuningResult.rows(workload, group.size(), trial.hosts(), results));
            }
            append(
                    group,
                    "\n# Timed by `ringway tune` on " + Device.of(group).name() + " with NCCL " + Nccl.version() + "\n"
                            + TuningResult.HEADER + "\n" + String.join("\n", rows) + "\n");
            print(group, "To use the table: export NCCL_TUNER_PLUGIN=ringway RINGWAY_TUNER_FILE=" + output);
        }
    }

    private List<Long> counts(Workload workload, int ranks) {
        return sizes.stream()
                .map(bytes -> workload.count(bytes, ranks))
                .distinct()
                .sorted()
                .toList();
    }

    private void append(Group group, String text) throws IOException {
        if (group.rank() == 0) {
            Files.writeString(output, text, CREATE, APPEND);
        }
    }

    private static void print(Group group, String line) {
        if (group.rank() == 0) {
            System.out.println(line);
        }
    }

    /** The timing of one collective of one size. */
    private record Run(Group group, GpuStream stream, TunerTrial trial, Workload workload, long count) {
        TuningResult measure() throws IOException {
            try (BufferPairs buffers = new BufferPairs(group, MemoryKind.DEVICE, workload, count, 1)) {
                time(buffers, TunerTrial.AUTO, 1);
                if (group.size() < 2 || !Nccl.serves(group) || trial.hosts() == 0) {
                    throw new IOException(
                            "it needs 2 ranks or more, each with a GPU of its own, and NCCL 2.22 or later");
                }
                int preferred = trial.preferred();
                List<Integer> usable = trial.usable();
                // NCCL connects an algorithm, and loads a kernel, when it is first used.
                usable.forEach(choice -> time(buffers, choice, 1));
                int calls = Math.clamp((long) (BATCH_NANOS / time(buffers, preferred, 3)), 2, MAX_CALLS);
                TuningResult result = TuningResult.measure(
                        count * Float.BYTES, preferred, usable, choice -> time(buffers, choice, calls));
                buffers.clearOutputs();
                time(buffers, result.best(), 1);
                if (group.allReduce(buffers.countWrong(), ReduceOp.SUM) > 0) {
                    throw new IOException(workload + " of " + result.bytes() + " bytes gives wrong results by "
                            + TunerTrial.nameOf(result.best(), " ") + ", so no rule is written; check NCCL_PROTO");
                }
                return result;
            }
        }

        /** Returns the slowest rank's mean nanoseconds for a call. */
        private double time(BufferPairs buffers, int choice, int calls) {
            StreamCollectives ordered = group.on(stream);
            Buffer in = buffers.inputs[0];
            Buffer out = buffers.outputs[0];
            trial.force(choice);
            group.barrier();
            long start = System.nanoTime();
            for (int call = 0; call < calls; call++) {
                switch (workload) {
                    case ALLGATHER -> ordered.allGather(in, out);
                    case REDUCESCATTER -> ordered.reduceScatter(in, out, ReduceOp.SUM);
                    case BROADCAST -> ordered.broadcast(group.rank() == 0 ? in : out, 0);
                    case REDUCE -> ordered.reduce(in, out, ReduceOp.SUM, 0);
                    default -> ordered.allReduce(in, out, ReduceOp.SUM);
                }
            }
            ordered.synchronize();
            return group.allReduce((double) (System.nanoTime() - start) / calls, ReduceOp.MAX);
        }
    }
}
