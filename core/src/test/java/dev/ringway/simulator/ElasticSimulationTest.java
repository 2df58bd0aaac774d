package dev.ringway.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.health.Quorum;
import dev.ringway.internal.health.control.Member;
import dev.ringway.internal.health.monitor.Round;
import dev.ringway.internal.membership.Recovery;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Predicate;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Seeded simulations of {@code Elastic.run}, grow, shrink and agree. A fault strikes after a random number of events,
 * so it can fall between any two messages. The long form runs 100,000, and {@code -Dringway.firstSeed} repeats one.
 */
class ElasticSimulationTest {
    private enum Fault {
        JOINS,
        KILLS,
        PAUSES,
        PARTITION,
        EXCEPTION,
        EVERYTHING
    }

    private static final Logger LOG = Logger.getLogger("dev.ringway");

    private World world;
    private SimulatedProgram.Job job;

    @BeforeAll
    static void silence() {
        LOG.setLevel(Level.OFF);
    }

    @AfterAll
    static void speakAgain() {
        LOG.setLevel(null);
    }

    @ParameterizedTest
    @CsvSource({"JOINS, 5", "KILLS, 30", "PAUSES, 15", "PARTITION, 15", "EXCEPTION, 5", "EVERYTHING, 30"})
    void eachStepTakesEffectExactlyOnce(Fault fault, int percentOfRuns) throws Exception {
        long first = Long.getLong("ringway.firstSeed", 0);
        long runs = Math.ceilDiv(
                percentOfRuns * Long.getLong("ringway.seeds", Boolean.getBoolean("ringway.full") ? 100_000 : 1000),
                100);
        Map<String, Long> counts = new TreeMap<>();
        // A switch between two virtual threads is cheaper than one with a platform thread.
        try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
            executor.submit(() -> LongStream.range(first, first + runs).forEach(seed -> check(seed, fault, counts)))
                    .get();
        }
        System.out.println(fault + ", " + runs + " runs: " + counts);
        // Jobs that died at once, or that no fault reached, would pass every other check.
        if (runs >= 100) {
            assertThat(counts.get(fault == Fault.EXCEPTION ? "threw" : "finished"))
                    .isGreaterThan(runs / 2);
            assertThat(counts.get("admitted a late rank")).isGreaterThan(runs / 4);
        }
        if (runs >= 100 && fault == Fault.PAUSES) {
            assertThat(counts.get("took a dropped rank back")).isPositive();
        }
    }

    @ParameterizedTest
    @CsvSource("24480, EVERYTHING")
    void rareOrdersOfEventsEndWell(long seed, Fault fault) {
        Map<String, Long> counts = new HashMap<>();
        check(seed, fault, counts);
        assertThat(counts).containsEntry("finished", 1L);
    }

    private void check(long seed, Fault fault, Map<String, Long> counts) {
        try {
            simulate(seed, fault);
            judge(fault);
        } catch (AssertionError | RuntimeException e) {
            throw new AssertionError("seed " + seed + ", " + fault, e);
        } finally {
            job.programs.forEach(program -> program.coroutine.kill());
        }
        Map.<String, Predicate<SimulatedProgram>>of(
                        "finished", program -> program.stepsReturned >= 0,
                        "threw", program -> program.thrown instanceof SimulatedProgram.StepFailure,
                        "admitted a late rank", program -> program.late && program.joins > 0,
                        "took a dropped rank back", program -> program.joins > 1)
                .forEach(
                        (name, test) -> counts.merge(name, job.programs.stream().anyMatch(test) ? 1L : 0, Long::sum));
    }

    private void simulate(long seed, Fault fault) {
        world = new World(seed * Fault.values().length + fault.ordinal());
        SplittableRandom random = world.random;
        world.oneHost = fault != Fault.PARTITION && (fault != Fault.EVERYTHING || random.nextInt(4) == 0);
        job = new SimulatedProgram.Job(world);
        int size = random.nextInt(fault == Fault.JOINS ? 1 : 2, random.nextInt(10) == 0 ? 10 : 6);
        job.founders = IntStream.range(0, size)
                .mapToObj(rank -> world.member(rank, rank, rank))
                .toList();
        job.steps = random.nextInt(4, 12);
        job.failingStep = fault == Fault.EXCEPTION || (fault == Fault.EVERYTHING && random.nextInt(10) == 0)
                ? random.nextLong(job.steps)
                : -1;
        // A job that waits for its ranks is still there when a dropped one comes back.
        job.minRanks = (fault == Fault.PAUSES || fault == Fault.EVERYTHING) && random.nextInt(3) == 0 ? size : 1;
        job.founders.forEach(_ -> new SimulatedProgram(job, false));
        long events = 3 * job.steps * size * size;
        for (int late = random.nextInt(1, 4); late > 0; late--) {
            world.afterEvents(random.nextLong(events), () -> new SimulatedProgram(job, true));
        }
        long at = random.nextLong(events * 3 / 2);
        int faults = switch (fault) {
            case JOINS, EXCEPTION -> 0;
            case PARTITION -> 1;
            case PAUSES -> random.nextInt(1, 3);
            case KILLS, EVERYTHING -> random.nextInt(1, 6);
        };
        for (int i = 0; i < faults; i++) {
            Fault kind = fault == Fault.EVERYTHING
                    ? List.of(Fault.KILLS, Fault.PAUSES, Fault.PARTITION).get(random.nextInt(world.oneHost ? 2 : 3))
                    : fault;
            world.afterEvents(at, () -> strike(kind));
            // Most faults come during the recovery from the one before.
            at += random.nextLong(random.nextBoolean() ? 4L * size * size : events);
        }
        world.runUntil(20 * SimulatedMember.TIMEOUT);
        assertThat(job.programs).as("programs that hang").allMatch(program -> program.coroutine.hasEnded());
    }

    private void strike(Fault kind) {
        SplittableRandom random = world.random;
        List<SimulatedProgram> running = job.programs.stream()
                .filter(program -> !program.coroutine.hasEnded())
                .toList();
        if (running.isEmpty()) {
            return;
        }
        // The first rank leads agreements and takes applications, and the last may be in its admission.
        SimulatedProgram victim =
                running.get(Math.clamp(random.nextInt(-1, running.size() + 1), 0, running.size() - 1));
        long length = random.nextLong(2 * SimulatedMember.LIVENESS);
        switch (kind) {
            case KILLS -> {
                victim.kill();
                if (random.nextBoolean()) {
                    world.schedule(
                            World.NOBODY, random.nextLong(20 * World.MILLI), () -> new SimulatedProgram(job, true));
                }
            }
            case PAUSES -> victim.member.pausedUntil = Math.max(victim.member.pausedUntil, world.now + length);
            default -> {
                Set<Integer> side = new HashSet<>(Set.of(victim.host));
                random.ints(random.nextInt(running.size()), 0, job.programs.size() + 2)
                        .forEach(side::add);
                world.partition(side, random.nextBoolean() ? Long.MAX_VALUE : world.now + length);
            }
        }
    }

    /** Each program has checked its steps and commits as it ran. This checks how they ended. */
    private void judge(Fault fault) {
        boolean allFounded = job.programs.stream().allMatch(program -> program.late || program.joins > 0);
        boolean onlyLosses = fault == Fault.JOINS || (fault == Fault.KILLS && allFounded);
        for (SimulatedProgram program : job.programs) {
            if (program.stepsReturned >= 0) {
                assertThat(program.stepsReturned).isEqualTo(job.steps);
                assertThat(program.state).containsExactly(job.steps, job.committed.get(job.steps));
            } else if (program.killed) {
                continue;
            } else if (program.thrown instanceof CollectiveException failure) {
                judgeFailure(failure);
                assertThat(onlyLosses && !program.late)
                        .as("a founder fails with %s", failure)
                        .isFalse();
            } else {
                assertThat(program.thrown).isInstanceOf(SimulatedProgram.StepFailure.class);
            }
            if (fault == Fault.EXCEPTION && program.joins > 0) {
                assertThat(program.thrown).asString().contains("StepFailure");
            }
        }
    }

    private void judgeFailure(CollectiveException failure) {
        switch (failure.reason()) {
            // Any other time-out would be a hang.
            case TIMEOUT -> assertThat(failure.getMessage()).matches("late|Elastic.run has .*");
            case ABORTED -> assertThat(failure.getMessage()).contains("StepFailure");
            default -> assertThat(failure.reason()).isEqualTo(Reason.PEER_LOST);
        }
    }

    @Test
    void survivorsAgreeOnTheAndOfTheirValuesInEveryRound() {
        long first = Long.getLong("ringway.firstSeed", 0);
        long runs = Long.getLong("ringway.seeds", Boolean.getBoolean("ringway.full") ? 20_000 : 300);
        for (long seed = first; seed < first + runs; seed++) {
            try {
                simulateAgreements(seed);
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("seed " + seed, e);
            }
        }
    }

    private void simulateAgreements(long seed) {
        world = new World(seed);
        int size = world.random.nextInt(2, 12);
        int rounds = 4;
        List<Member> founders = IntStream.range(0, size)
                .mapToObj(rank -> world.member(rank, rank, rank))
                .toList();
        boolean[][] values = new boolean[size][rounds];
        Map<Integer, List<Boolean>> results = new TreeMap<>();
        List<SimulatedMember> members = new ArrayList<>();
        List<Coroutine> programs = new ArrayList<>();
        Set<Integer> started = new HashSet<>();
        for (int rank = 0; rank < size; rank++) {
            int own = rank;
            programs.add(new Coroutine(() -> {
                SimulatedMember member = members.get(own);
                SimulatedMember.Group group =
                        member.begin(1, IntStream.range(0, size).boxed().toList(), Quorum.OWN_RANKS, null);
                assertThat(member.waiter(null).awaitStart(group)).isTrue();
                started.add(own);
                List<Boolean> agreed = new ArrayList<>();
                for (int round = 0; round < rounds; round++) {
                    values[own][round] = world.random.nextInt(size) != 0;
                    agreed.add(Recovery.agree(group, Round.Kind.AGREE, values[own][round], member.waiter(null))
                            .value());
                }
                results.put(own, agreed);
                member.exit();
            }));
            members.add(new SimulatedMember(world, rank, programs.get(rank), founders));
            members.get(rank).execute(() -> {});
        }
        // Ranks that have never heard from each other cannot tell a death from a partition.
        while (started.size() < size) {
            world.runUntil(world.nextEventAt());
        }
        Set<Integer> killed = new HashSet<>();
        world.random
                .ints(world.random.nextInt(4), 0, Math.min(size, 4))
                .forEach(victim -> world.afterEvents(world.random.nextLong(30L * size), () -> {
                    killed.add(victim);
                    members.get(victim).kill();
                    programs.get(victim).kill();
                }));
        world.runUntil(SimulatedMember.TIMEOUT / 2);
        results.keySet().removeAll(killed);
        assertThat(results).hasSize(size - killed.size());
        assertThat(Set.copyOf(results.values())).hasSizeLessThan(2);
        for (List<Boolean> agreed : results.values()) {
            for (int round = 0; round < rounds; round++) {
                int at = round;
                boolean ofSurvivors = results.keySet().stream().allMatch(rank -> values[rank][at]);
                boolean ofAll = Stream.of(values).allMatch(each -> each[at]);
                assertThat(agreed.get(round)).isIn(ofSurvivors, ofAll);
            }
        }
    }
}
