package dev.ringway.cli.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.ReduceOp;
import dev.ringway.gpu.Device;
import dev.ringway.gpu.nccl.Nccl;
import dev.ringway.internal.spi.DeviceProvider;
import dev.ringway.internal.spi.InternalGroup;
import dev.ringway.internal.support.TextFormat;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One rank of a benchmark. Buffers are out of place. A figure is the median of 9 batches of about 20 ms, and a batch is
 * the slowest rank's mean time for a call. For ping-pong it is half a round trip. Timing starts once the JIT compiler
 * has finished, as it takes the cores from the ranks.
 */
public record Benchmark(Workload workload, List<Long> sizes, MemoryKind memory, Format format, int pairs) {
    private static final int BATCHES = 9;
    private static final double BATCH_NANOS = 20e6;
    private static final double WARM_UP_NANOS = 400e6;
    private static final int MAX_WARM_UPS = 40;
    private static final long QUIET_MILLIS = 4;

    /**
     * Runs one rank.
     *
     * @param arguments those of {@link #arguments}
     */
    public static void main(String[] arguments) {
        List<Long> sizes = Stream.of(arguments).skip(4).map(Long::valueOf).toList();
        System.exit(new Benchmark(
                        Workload.valueOf(arguments[0]),
                        sizes,
                        MemoryKind.valueOf(arguments[1]),
                        Format.valueOf(arguments[2]),
                        Integer.parseInt(arguments[3]))
                .run());
    }

    public List<String> arguments() {
        return Stream.concat(
                        Stream.of(workload.name(), memory.name(), format.name(), Integer.toString(pairs)),
                        sizes.stream().map(String::valueOf))
                .toList();
    }

    public static long parseSize(String text) {
        try {
            return TextFormat.parseBytes(text);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("--sizes has " + text + ": " + e.getMessage(), e);
        }
    }

    /** Joins the job, and returns 0 if every result was right. */
    public int run() {
        try (Group group = Group.join()) {
            if (workload == Workload.PINGPONG && group.size() < 2) {
                throw new IllegalArgumentException("pingpong needs 2 ranks");
            }
            String backend = memory == MemoryKind.DEVICE ? deviceBackend(group) : group.backend();
            warmOtherVariants(group);
            print(
                    group,
                    format.header(workload + ", float32, " + group.size() + " ranks, " + memory + " memory, back end "
                            + backend));
            List<Long> measured = workload == Workload.BARRIER ? List.of(0L) : sizes;
            long wrong = 0;
            for (int i = 0; i < measured.size(); i++) {
                Row row = measure(group, workload.count(measured.get(i), group.size()));
                print(group, format.row(row, i == measured.size() - 1));
                wrong += row.wrong();
            }
            if (wrong > 0) {
                System.err.println(wrong + " elements were wrong");
            }
            return wrong == 0 ? 0 : 1;
        }
    }

    /** Sets the GPU up, so that the header can name what serves it. */
    private static String deviceBackend(Group group) {
        Device device = Device.of(group);
        try (Buffer nothing = device.allocate(DataType.FLOAT32, 0)) {
            group.allReduce(nothing, ReduceOp.SUM);
        }
        return Nccl.serves(group) ? DeviceProvider.nameFor(device) : group.backend();
    }

    private String algorithm(Group group, long bytes) {
        if (InternalGroup.of(group).library() != null
                && (memory == MemoryKind.DEVICE || !group.backend().equals("engine"))) {
            return "library";
        }
        return workload == Workload.PINGPONG
                ? "messages"
                : InternalGroup.of(group).algorithmFor(workload.operation(), bytes);
    }

    /** Returns the transports that any rank has used, as in {@code shm+tcp}. */
    private static String transport(Group group) {
        String used =
                group
                        .allGatherBytes(String.join(" ", InternalGroup.of(group).transports())
                                .getBytes(UTF_8))
                        .stream()
                        .flatMap(names -> Stream.of(new String(names, UTF_8).split(" ")))
                        .filter(name -> !name.isEmpty())
                        .distinct()
                        .sorted()
                        .collect(Collectors.joining("+"));
        return used.isEmpty() ? "none" : used;
    }

    private static void print(Group group, String text) {
        if (group.rank() == 0) {
            System.out.print(text);
        }
    }

    /** A real program uses more than one type and kind of memory, and the JIT compiler must have seen that. */
    private static void warmOtherVariants(Group group) {
        for (MemoryKind kind : List.of(MemoryKind.HEAP, MemoryKind.NATIVE, MemoryKind.ALLOCATED)) {
            for (DataType type : List.of(DataType.FLOAT64, DataType.INT32, DataType.FLOAT16, DataType.FLOAT32)) {
                try (MemoryKind.Owned in = kind.allocate(group, type, 2048);
                        MemoryKind.Owned out = kind.allocate(group, type, 2048)) {
                    for (int call = 0; call < 2000 / group.size(); call++) {
                        long count = 2L << call % 11;
                        group.allReduce(
                                in.buffer().slice(0, count),
                                out.buffer().slice(0, count),
                                call % 2 == 0 ? ReduceOp.SUM : ReduceOp.MAX);
                    }
                }
            }
        }
    }

    private Row measure(Group group, long count) {
        try (BufferPairs buffers = new BufferPairs(group, memory, workload, count, pairs)) {
            long calls = warmUp(group, buffers);
            buffers.clearOutputs();
            double[] batches = new double[BATCHES];
            for (int batch = 0; batch < BATCHES; batch++) {
                batches[batch] = time(group, buffers, calls);
            }
            Arrays.sort(batches);
            int trips = workload == Workload.PINGPONG ? 2 : 1;
            double nanos = batches[BATCHES / 2] / trips;
            double bandwidth = count * Float.BYTES / nanos;
            return new Row(
                    count * Float.BYTES,
                    count,
                    nanos / 1000,
                    bandwidth,
                    bandwidth * workload.busFactor(group.size()),
                    group.allReduce(buffers.countWrong(), ReduceOp.SUM),
                    batches[0] / trips / 1000,
                    batches[BATCHES - 1] / trips / 1000,
                    algorithm(group, count * Float.BYTES),
                    transport(group));
        }
    }

    /** Repeats the call until no rank has compiled anything for a while, and returns how many calls make a batch. */
    private long warmUp(Group group, BufferPairs buffers) {
        long calls = pairs;
        for (int round = 0; round < MAX_WARM_UPS; round++) {
            long compiled = compilerMillis();
            for (double spent = 0; spent < WARM_UP_NANOS; ) {
                double nanos = time(group, buffers, calls);
                spent += nanos * calls;
                calls = Math.clamp((long) (BATCH_NANOS / nanos), Math.max(pairs, 3), 8 * calls);
            }
            if (group.allReduce(compilerMillis() - compiled, ReduceOp.MAX) <= QUIET_MILLIS) {
                break;
            }
        }
        return calls;
    }

    private static long compilerMillis() {
        CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
        return compiler != null && compiler.isCompilationTimeMonitoringSupported()
                ? compiler.getTotalCompilationTime()
                : 0;
    }

    /** Returns the slowest rank's mean nanoseconds for a call. */
    private double time(Group group, BufferPairs buffers, long calls) {
        Buffer[] in = buffers.inputs;
        Buffer[] out = buffers.outputs;
        int pair = 0;
        group.barrier();
        long start = System.nanoTime();
        for (long call = 0; call < calls; call++) {
            workload.call(group, in[pair], out[pair]);
            pair = pair + 1 == in.length ? 0 : pair + 1;
        }
        return group.allReduce((double) (System.nanoTime() - start) / calls, ReduceOp.MAX);
    }
}
