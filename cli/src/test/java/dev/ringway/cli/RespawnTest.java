package dev.ringway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.Buffer;
import dev.ringway.Elastic;
import dev.ringway.Group;
import dev.ringway.ReduceOp;
import dev.ringway.harness.Child;
import dev.ringway.internal.support.Backoff;
import dev.ringway.internal.support.Deadline;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RespawnTest {
    private static final int KILLS = Boolean.getBoolean("ringway.full") ? 100 : 8;

    @TempDir
    Path folder;

    private static Child run(int ranks, int respawns, Class<?> main, String... arguments) {
        return Ringway.start(Stream.concat(
                        Stream.of(
                                "run",
                                "-n",
                                "" + ranks,
                                "--respawn",
                                "" + respawns,
                                "-XX:TieredStopAtLevel=1",
                                "-cp",
                                System.getProperty("java.class.path"),
                                main.getName()),
                        Stream.of(arguments))
                .toArray(String[]::new));
    }

    /** Changes 1 MiB of state in place in each step, until a file appears. It reports each change of its group. */
    static final class Accumulator {
        private Accumulator() {}

        static long expected(long steps, int index) {
            long value = index;
            for (long step = 0; step < steps; step++) {
                value = 31 * value + step;
            }
            return value;
        }

        public static void main(String[] arguments) throws IOException {
            long[] state = LongStream.range(0, 1 << 17).toArray();
            Group[] last = new Group[1];
            long[] stepsInGroup = new long[1];
            long steps = Elastic.run(List.of(Buffer.of(state)), (group, step) -> {
                // The sum of all ranks' shares is the new state.
                Arrays.setAll(state, i -> i % group.size() == group.rank() ? 31 * state[i] + step : 0);
                group.allReduce(Buffer.of(state), ReduceOp.SUM);
                stepsInGroup[0] = group == last[0] ? stepsInGroup[0] + 1 : 0;
                last[0] = group;
                if (stepsInGroup[0] == 1) {
                    System.out.println(
                            "pid " + ProcessHandle.current().pid() + " of " + group.size() + " holds " + resources());
                }
                return !Files.exists(Path.of(arguments[0]));
            });
            boolean right = IntStream.range(0, 100).allMatch(i -> state[i * 1301] == expected(steps, i * 1301));
            System.out.println(
                    "state " + (right ? "right" : "wrong") + " after " + steps + " steps, " + Arrays.hashCode(state));
        }

        private static String resources() throws IOException {
            long mappings = Files.readAllLines(Path.of("/proc/self/maps")).stream()
                    .filter(line -> line.contains("/dev/shm"))
                    .count();
            return new File("/proc/self/fd").list().length + " "
                    + Thread.getAllStackTraces().size() + " " + mappings;
        }
    }

    @Test
    void ranksLiveThroughKillsAtRandomMomentsWithEveryFounderReplaced() throws IOException {
        Path stop = folder.resolve("stop");
        Random random = new Random();
        try (Child job = run(4, KILLS, Accumulator.class, stop.toString())) {
            Set<Long> killed = new LinkedHashSet<>();
            Deadline deadline = Deadline.after(Duration.ofMinutes(15));
            while (killed.size() < KILLS) {
                assertThat(deadline.hasPassed() || !job.handle().isAlive())
                        .as(job.output())
                        .isFalse();
                LockSupport.parkNanos(random.nextLong(400_000_000));
                // The oldest come first. Kills fall on ranks that are starting or being admitted too, but spare two
                // with state.
                List<ProcessHandle> ranks = job.handle()
                        .children()
                        .filter(child ->
                                child.info().command().orElse("").endsWith("java") && !killed.contains(child.pid()))
                        .sorted(Comparator.comparing(
                                child -> child.info().startInstant().orElse(Instant.MAX)))
                        .toList();
                String output = job.output();
                List<ProcessHandle> working = ranks.stream()
                        .filter(rank -> output.contains("pid " + rank.pid() + " of"))
                        .toList();
                // Kills in quick succession would leave the oldest rank with too few groups to compare.
                if (working.size() > 2
                        && (!killed.isEmpty() || working.size() == 4)
                        && reportsOf(output, ranks.getFirst().pid()).size() > (killed.size() + 1) / 2) {
                    // The founders go one by one, the last of them only at the end, so that it sees the most changes.
                    int founders = Math.max(0, 4 - killed.size());
                    int oldestVictim = killed.size() == KILLS - 1 || founders > 1 ? 0 : 1;
                    ProcessHandle victim = ranks.get(oldestVictim == 0 ? 0 : random.nextInt(1, ranks.size()));
                    victim.destroyForcibly();
                    killed.add(victim.pid());
                }
            }
            job.awaitLine(KILLS + " of " + KILLS);
            assertThat(Backoff.await(
                            Duration.ofMinutes(1),
                            () -> job.handle()
                                            .children()
                                            .filter(child -> job.output().contains("pid " + child.pid() + " of 4"))
                                            .count()
                                    == 4))
                    .as(job.output())
                    .isTrue();
            Files.createFile(stop);
            String output = job.finish();
            List<String> ends = output.lines()
                    .filter(line -> line.contains("] state "))
                    .map(line -> line.substring(4))
                    .toList();
            assertThat(ends)
                    .hasSize(4)
                    .containsOnly(ends.getFirst())
                    .first()
                    .asString()
                    .startsWith("state right");
            assertResourcesDoNotGrow(output, List.copyOf(killed).getLast());
        }
    }

    private static List<String[]> reportsOf(String output, long pid) {
        return output.lines()
                .filter(line -> line.contains("pid " + pid + " of"))
                .map(line -> line.split(" holds ", -1)[1].split(" ", -1))
                .toList();
    }

    /** Compares a rank's descriptors, threads and shared mappings in its first and its last groups. */
    private static void assertResourcesDoNotGrow(String output, long pid) {
        List<String[]> reports = reportsOf(output, pid);
        assertThat(reports).hasSizeGreaterThan(KILLS / 2);
        System.out.println("descriptors, threads and mappings in " + reports.size() + " groups: first "
                + List.of(reports.getFirst()) + ", last " + List.of(reports.getLast()));
        // The rank may have taken over the meeting place, and may hold second links and those of ranks that wait.
        int[] slack = {8, 2, 0};
        for (int kind = 0; kind < slack.length; kind++) {
            assertThat(Integer.parseInt(reports.getLast()[kind]))
                    .isLessThanOrEqualTo(Integer.parseInt(reports.getFirst()[kind]) + slack[kind]);
        }
    }

    @Test
    void theProfileOfAJobGoesOnThroughItsLosses() throws IOException {
        Path trace = folder.resolve("trace.json");
        try (Child job = Ringway.start(
                "run",
                "-n",
                "3",
                "--respawn",
                "1",
                "--profile",
                trace.toString(),
                "-cp",
                System.getProperty("java.class.path"),
                Failing.class.getName(),
                "die")) {
            assertThat(job.finish()).contains("[0] ringway: the profile in " + trace, "Elastic.run");
        }
        assertThat(Files.readString(trace))
                .contains("\"failed\":true", "\"name\":\"rank 1, pid")
                .endsWith("]}\n");
    }

    /** Does in step 3 on the last rank what its argument says. */
    static final class Failing {
        private Failing() {}

        public static void main(String[] arguments) {
            int[] lastRank = new int[1];
            Elastic.run(List.of(), (group, step) -> {
                lastRank[0] = group.rank();
                if (step == 3 && group.rank() == group.size() - 1) {
                    switch (arguments[0]) {
                        case "throw" -> throw new IllegalStateException("a bug in the step");
                        case "die" -> haltIf(group.size() > 1);
                        case "all die" -> haltIf(true);
                        default -> {}
                    }
                }
                return step < 3;
            });
            if (arguments[0].equals("throw afterwards") && lastRank[0] == 0) {
                throw new IllegalStateException("the result cannot be saved");
            }
            System.out.println("finished");
        }

        private static void haltIf(boolean condition) {
            if (condition) {
                Runtime.getRuntime().halt(9);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "die, 5, 0, 'starting a late rank in its place, 2 of 5'",
        "die, 0, 0, --respawn 0 is used up",
        "all die, 5, 9, the failure that ended the job",
        "throw, 5, 1, 'the failure that ended the job: rank 2'",
        "throw afterwards, 5, 1, 'the failure that ended the job: rank 0'"
    })
    void theLauncherEndsWithItsJob(String fault, int respawns, int status, String message) {
        try (Child job = run(3, respawns, Failing.class, fault)) {
            assertThat(job.awaitExit()).as(job.output()).isEqualTo(status);
            assertThat(job.output()).contains(message);
        }
    }
}
