package dev.ringway.protocol;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.ReduceOp;
import dev.ringway.internal.call.ArgumentChecker;
import dev.ringway.internal.call.FlightRecorder;
import dev.ringway.internal.call.GroupCall;
import dev.ringway.internal.config.Settings;
import dev.ringway.internal.engine.Engine;
import dev.ringway.internal.engine.Schedule;
import dev.ringway.internal.engine.algorithm.AlgorithmRules;
import dev.ringway.internal.engine.algorithm.AlgorithmSelector;
import dev.ringway.internal.engine.algorithm.Algorithms;
import dev.ringway.internal.engine.plan.Algorithm;
import dev.ringway.internal.engine.plan.CostModel;
import dev.ringway.internal.engine.plan.Topology;
import dev.ringway.internal.memory.HostBuffer;
import dev.ringway.internal.spi.Lane;
import dev.ringway.internal.transport.Lanes;
import dev.ringway.spi.Operation;
import dev.ringway.spi.Work;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.zip.CRC32;

/** Describes which algorithms the engine chooses, and what its ranks send each other. */
final class EngineTraffic {
    private static final List<String> HOSTS = List.of("aa", "aaa", "aaaaaaaa", "ab", "aabbb", "abcdabcdabcdabcd");
    private static final int SIZE = 5;
    private static final List<Operation> COLLECTIVES =
            Stream.of(Operation.values()).filter(Operation::isCollective).toList();

    private final OneFrameLane[][] pipes = new OneFrameLane[SIZE][SIZE];
    private final long[][] digests = new long[SIZE][SIZE];
    private final List<Engine> engines = new ArrayList<>();

    private EngineTraffic(String rules) {
        AlgorithmSelector selector = selector("aabbb", CostModel.Link.SHARED_MEMORY, rules);
        for (int rank = 0; rank < SIZE; rank++) {
            Arrays.setAll(pipes[rank], _ -> new OneFrameLane(Arena.ofAuto()));
            engines.add(new Engine(
                    rank,
                    new Engine.Options(selector, false, 64, Settings.SingleCopy.WHERE_FASTER, () -> 0),
                    lanes(rank),
                    lanes(rank)));
        }
    }

    private static AlgorithmSelector selector(String hosts, CostModel.Link within, String rules) {
        Topology topology = new Topology(hosts.chars().boxed().toList());
        return new AlgorithmSelector(
                new CostModel(topology, within, CostModel.Link.NETWORK), new AlgorithmRules(rules));
    }

    /** Returns the sizes at which the choice changes, for some layouts of ranks on hosts and each kind of link. */
    static List<String> choices() {
        Map<String, CostModel.Link> links = new TreeMap<>(Map.of(
                "shm", CostModel.Link.SHARED_MEMORY,
                "tcp", CostModel.Link.LOOPBACK_TCP,
                "oversubscribed", CostModel.Link.SHARED_MEMORY.oversubscribed()));
        List<String> lines = new ArrayList<>();
        for (Operation operation : COLLECTIVES) {
            for (String hosts : HOSTS) {
                StringJoiner line = new StringJoiner("; ", operation.methodName() + " on " + hosts + ": ", "");
                links.forEach((name, link) -> line.add(name + " " + thresholds(selector(hosts, link, ""), operation)));
                lines.add(line.toString());
            }
        }
        return lines;
    }

    private static String thresholds(AlgorithmSelector selector, Operation operation) {
        StringJoiner text = new StringJoiner(" ");
        Algorithm previous = null;
        for (long bytes = 1; bytes <= 1L << 32; bytes += Math.max(1, bytes / 16)) {
            Algorithm chosen = selector.choose(operation, (double) bytes, false, false);
            if (!chosen.equals(previous)) {
                text.add(chosen.name() + (previous == null ? "" : "@" + bytes));
            }
            previous = chosen;
        }
        return text.toString();
    }

    /** Returns a digest of the stamps and bytes of all frames, for each algorithm and for messages. */
    static List<String> frames() {
        List<String> lines = new ArrayList<>();
        for (Operation operation : COLLECTIVES) {
            for (Algorithm algorithm : Algorithms.of(operation)) {
                String rule = operation.methodName() + "=" + algorithm.name();
                lines.add("frames of " + rule + " " + new EngineTraffic(rule).collectives(operation));
            }
        }
        lines.add("frames of messages " + new EngineTraffic("").messages());
        return lines;
    }

    private String collectives(Operation operation) {
        // The second call has several tiles, and the first travels in a wider type.
        run(rank -> collective(rank, operation, DataType.BFLOAT16, 7));
        run(rank -> collective(
                rank,
                operation,
                DataType.INT32,
                operation.cutsInput() || operation.cutsOutput() ? 300_000 : 1_400_000));
        return finish();
    }

    private Work collective(int rank, Operation operation, DataType type, int count) {
        Buffer in = filled(rank, type, operation.cutsInput() ? SIZE * count : count);
        Buffer out = filled(rank, type, operation.cutsOutput() ? SIZE * count : count);
        GroupCall call = new GroupCall();
        ReduceOp op = operation.reduces() ? ReduceOp.SUM : null;
        new ArgumentChecker(rank, SIZE)
                .collective(call, operation, in, null, out, null, false, op, operation.isRooted() ? 3 : 0);
        new FlightRecorder(rank).record(call);
        Schedule schedule = new Schedule();
        engines.get(rank).prepare(call, schedule);
        return engines.get(rank).executor().start(call, schedule);
    }

    private String messages() {
        for (int count : new int[] {3, 100}) {
            run(rank -> {
                GroupCall call = new GroupCall();
                Operation operation = rank == 0 ? Operation.SEND : Operation.RECEIVE;
                new ArgumentChecker(rank, SIZE)
                        .message(call, operation, filled(rank, DataType.INT32, count), rank == 0 ? 1 : 0, 77);
                return rank < 2 ? engines.get(rank).mailbox().start(call) : null;
            });
        }
        return finish();
    }

    private static Buffer filled(int rank, DataType type, int count) {
        MemorySegment memory = Arena.ofAuto().allocate((long) count * type.byteSize());
        for (long at = 0; at < memory.byteSize(); at += 1 + at / 8) {
            memory.set(JAVA_BYTE, at, (byte) ((at + rank) % 61));
        }
        return Buffer.of(memory, type);
    }

    private void run(IntFunction<Work> start) {
        List<Work> works = IntStream.range(0, SIZE)
                .mapToObj(start)
                .filter(Objects::nonNull)
                .collect(Collectors.toCollection(ArrayList::new));
        boolean isMessage = works.size() < SIZE;
        while (!works.isEmpty()) {
            if (isMessage) {
                engines.forEach(engine -> engine.mailbox().poll());
            }
            works.removeIf(work -> work.advance() == Work.Progress.DONE);
        }
    }

    private String finish() {
        engines.forEach(Engine::close);
        return Long.toHexString(Stream.of(digests).flatMapToLong(LongStream::of).reduce(0, FlightRecorder::mix));
    }

    private Lanes lanes(int rank) {
        return new Lanes() {
            private int announced;

            @Override
            public Lane to(int peer) {
                return new RecordingLane(rank, peer);
            }

            @Override
            public int nextOpened() {
                return announced < SIZE ? announced++ : -1;
            }

            @Override
            public void revoke() {}
        };
    }

    /** One end of a pair of pipes, which adds each frame that it sends to the pair's digest. */
    private final class RecordingLane implements Lane {
        private final int rank;
        private final int peer;

        RecordingLane(int rank, int peer) {
            this.rank = rank;
            this.peer = peer;
        }

        @Override
        public long send(long stamp, HostBuffer from, long at, long bytes, CopyMode mode) {
            OneFrameLane pipe = pipes[rank][peer];
            long sent = pipe.send(stamp, from, at, bytes, mode);
            if (sent != FULL) {
                CRC32 checksum = new CRC32();
                checksum.update(pipe.memory().segment().asSlice(0, sent).asByteBuffer());
                digests[rank][peer] =
                        FlightRecorder.mix(FlightRecorder.mix(digests[rank][peer], stamp), checksum.getValue());
            }
            return sent;
        }

        @Override
        public boolean flush() {
            return true;
        }

        @Override
        public boolean poll() {
            return pipes[peer][rank].poll();
        }

        @Override
        public long stamp() {
            return pipes[peer][rank].stamp();
        }

        @Override
        public HostBuffer memory() {
            return pipes[peer][rank].memory();
        }

        @Override
        public long position() {
            return pipes[peer][rank].position();
        }

        @Override
        public long available() {
            return pipes[peer][rank].available();
        }

        @Override
        public void consume(long bytes) {
            pipes[peer][rank].consume(bytes);
        }

        @Override
        public void close() {}
    }
}
