package dev.ringway.natives.contract;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.Blocks;
import dev.ringway.Buffer;
import dev.ringway.CollectiveException;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.GroupConfig;
import dev.ringway.ReduceOp;
import dev.ringway.gpu.Device;
import dev.ringway.gpu.GpuStream;
import dev.ringway.harness.Child;
import dev.ringway.testkit.Conformance;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * The program that the ranks run in the tests of every native back end. The arguments name the scenarios, which run in
 * turn.
 */
public final class ContractRanks {
    /** More elements than a C {@code int} counts. */
    private static final long MANY = (1L << 31) + 1021;

    private final Group world;
    private final int rank;

    private ContractRanks(Group world) {
        this.world = world;
        this.rank = world.rank();
    }

    public static void main(String[] names) throws Exception {
        try (Group world = Group.join()) {
            ContractRanks scenarios = new ContractRanks(world);
            for (String name : names) {
                report(world.rank(), name, scenarios.run(name));
            }
        }
    }

    static String heading(int rank, String topic) {
        return "rank " + rank + " on " + topic + ": ";
    }

    public static void report(int rank, String topic, Object result) {
        System.out.println(heading(rank, topic) + String.valueOf(result).replace('\n', ' '));
    }

    private Object run(String name) throws Exception {
        return switch (name) {
            case "conformance" -> Conformance.standard().check(world) + " cases on " + world.backend();
            case "devices" ->
                Conformance.standard()
                                .on(List.of(new OnDevice(world, null, false)))
                                .check(world) + " cases";
            case "stream" -> onStream();
            case "signals" -> SignalStress.run() + ", sum " + world.allReduce(rank + 1, ReduceOp.SUM);
            case "threads" -> groupsOnThreads();
            case "mismatch" -> outcome(0, group -> group.allReduce(Buffer.of(new float[5 + rank]), ReduceOp.SUM));
            case "habit" -> outcome(20, group -> sum(group, 8 + rank));
            case "blocks" -> outcome(0, this::gatherTooFew);
            case "message" -> outcome(0, this::sendTooMuch);
            case "abort" -> outcome(20, this::abortOrSum);
            case "late" -> late();
            case "grow" -> grow();
            case "admitted" -> {
                sum(world, 4096);
                yield world.agree(true);
            }
            case "long" -> longAllReduceInMixedPlaces();
            case "many" -> pastTheRangeOfInt();
            case "frozen", "killed" -> loseLastRank(name.equals("frozen") ? "STOP" : "KILL");
            default -> throw new IllegalArgumentException(name);
        };
    }

    /** Reduces native memory, which a library works on directly, and checks the result. */
    private static void sum(Group group, int count) {
        MemorySegment data = Arena.ofAuto().allocate(JAVA_INT, count);
        for (int i = 0; i < count; i++) {
            data.setAtIndex(JAVA_INT, i, i + group.rank());
        }
        group.allReduce(Buffer.of(data, DataType.INT32), ReduceOp.SUM);
        int size = group.size();
        assertThat(data.toArray(JAVA_INT))
                .isEqualTo(IntStream.range(0, count)
                        .map(i -> size * i + size * (size - 1) / 2)
                        .toArray());
    }

    /** Returns how a new group fails, after it has made one call so often that the next is expected to be the same. */
    private String outcome(int repeats, Consumer<Group> calls) {
        try (Group group = world.duplicate()) {
            for (int i = 0; i < repeats; i++) {
                sum(group, 8);
            }
            return failureOf(() -> {
                calls.accept(group);
                group.barrier();
            });
        }
    }

    public static String failureOf(Runnable calls) {
        try {
            calls.run();
            return "no failure";
        } catch (CollectiveException e) {
            return e.reason() + " " + e.ranks() + " " + e.getMessage();
        }
    }

    private void gatherTooFew(Group group) {
        group.gather(Buffer.of(new int[3]), Buffer.of(new int[7]), Blocks.of(3, 4), 0);
    }

    private void sendTooMuch(Group group) {
        if (rank == 0) {
            group.send(Buffer.of(new int[100_001]), 1, 5);
        } else {
            group.receive(Buffer.of(new int[100_000]), 0, 5);
        }
    }

    private void abortOrSum(Group group) {
        if (rank == 1) {
            LockSupport.parkNanos(200_000_000);
            group.abort(new IllegalStateException("out of data"));
        }
        sum(group, 8);
    }

    private String late() {
        world.barrier();
        try (Group group = Group.join(GroupConfig.fromEnvironment().withTimeout(Duration.ofSeconds(2)))) {
            for (int i = 0; i < 20; i++) {
                sum(group, 8);
            }
            if (rank == 1) {
                world.barrier();
            }
            String failure = failureOf(() -> sum(group, 8));
            if (rank == 0) {
                world.barrier();
            }
            return failure;
        }
    }

    /** Each rank starts its groups' calls in another order, so they end only if all progress together. */
    private String groupsOnThreads() {
        try (Group first = world.duplicate();
                Group second = world.duplicate()) {
            List<Group> groups = rank % 2 == 0 ? List.of(first, second) : List.of(second, first);
            groups.stream()
                    .map(group -> CompletableFuture.runAsync(
                            () -> IntStream.range(0, 100).forEach(call -> sum(group, call % 3 * 3000 + 1)),
                            Thread::startVirtualThread))
                    .toList()
                    .forEach(CompletableFuture::join);
            return "done";
        }
    }

    /** Long enough that MPI is told of calls in place, which it allows only if all ranks make them so. */
    private String longAllReduceInMixedPlaces() {
        int count = 300_000;
        int size = world.size();
        for (int ranksInPlace = 0; ranksInPlace <= size; ranksInPlace++) {
            int[] in = IntStream.range(0, count).map(i -> i + rank).toArray();
            int[] out = rank < ranksInPlace ? in : new int[count];
            world.allReduce(Buffer.of(in), Buffer.of(out), ReduceOp.SUM);
            assertThat(out)
                    .isEqualTo(IntStream.range(0, count)
                            .map(i -> size * i + size * (size - 1) / 2)
                            .toArray());
        }
        return "done";
    }

    private String pastTheRangeOfInt() {
        try (Arena arena = Arena.ofShared()) {
            MemorySegment bytes = arena.allocate(MANY);
            Buffer data = Buffer.of(bytes, DataType.UINT8);
            long[] marks = {0, (1 << 30) - 1, 1 << 30, Integer.MAX_VALUE, 1L << 31, MANY - 1};
            for (int i = 0; i < marks.length; i++) {
                bytes.set(JAVA_BYTE, marks[i], (byte) (i + 1 << 4 * rank));
            }
            world.allReduce(data, ReduceOp.OR);
            String reduced = hex(bytes, marks);
            if (rank == 0) {
                world.send(data.slice(1, MANY - 1), 1, 0);
            } else {
                world.receive(data, 0, 0);
            }
            String received = hex(bytes, marks[1], MANY - 2);
            long[] offsets = {MANY - 1, 1L << 31};
            world.gather(
                    Buffer.of(new byte[] {(byte) (rank + 10)}, DataType.UINT8),
                    data,
                    Blocks.at(new long[] {1, 1}, offsets),
                    0);
            return reduced + " " + (rank == 0 ? hex(bytes, offsets) : received);
        }
    }

    private static String hex(MemorySegment bytes, long... places) {
        return LongStream.of(places)
                .mapToObj(at -> HexFormat.of().toHexDigits(bytes.get(JAVA_BYTE, at)))
                .collect(Collectors.joining());
    }

    /** The signal comes from outside at some moment of a loop, so most likely in the middle of a call. */
    private String loseLastRank(String signal) throws IOException {
        for (int i = 0; i < 20; i++) {
            sum(world, 4096);
        }
        if (rank == world.size() - 1) {
            new ProcessBuilder(
                            "sh",
                            "-c",
                            "kill -" + signal + " " + ProcessHandle.current().pid())
                    .start();
        }
        String failure = failureOf(() -> LongStream.range(0, Long.MAX_VALUE).forEach(_ -> sum(world, 4096)));
        try (Group rest = world.shrink()) {
            sum(rest, 4096);
            return failure + "; " + rest.size() + " go on";
        }
    }

    /** Admits a late rank, which rank 0 starts, and then uses the grown group and the old one. */
    private String grow() throws IOException {
        Process late = rank != 0 ? null : startLateRank();
        Group grown = world.grow();
        while (grown.size() == world.size()) {
            try (Group same = grown) {
                LockSupport.parkNanos(100_000_000);
                grown = same.grow();
            }
        }
        try (Group larger = grown) {
            sum(larger, 4096);
            sum(world, 4096);
            return larger.size() + " ranks agree: " + larger.agree(true)
                    + (late == null ? "" : ", with pid " + late.pid());
        }
    }

    private static Process startLateRank() throws IOException {
        ProcessBuilder builder = new ProcessBuilder(
                        Child.java(List.of("-XX:TieredStopAtLevel=1"), ContractRanks.class, "admitted"))
                .inheritIO();
        builder.environment().put("RINGWAY_LATE", "true");
        return builder.start();
    }

    private String onStream() {
        try (GpuStream stream = Device.of(world).newStream();
                OnDevice memory = new OnDevice(world, stream, true)) {
            return Conformance.standard()
                            .on(List.of(memory))
                            .through(group -> group.on(stream))
                            .reducing((type, _) -> type.byteSize() == 4)
                            .check(world)
                    + " cases";
        }
    }
}
