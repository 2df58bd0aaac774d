package dev.ringway.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.engine.algorithm.AlgorithmRules;
import dev.ringway.internal.engine.algorithm.Algorithms;
import dev.ringway.internal.engine.plan.Algorithm;
import dev.ringway.internal.health.control.Member;
import dev.ringway.spi.Operation;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Seeded simulations of faults. The long form runs more seeds, and {@code -Dringway.firstSeed} repeats one. */
class SimulationTest {
    private enum Fault {
        NONE,
        SHORT_PAUSE,
        LONG_PAUSE,
        KILLS,
        LATE,
        MISMATCH,
        PARTITION
    }

    private static final List<String> ALGORITHMS = Stream.of(Operation.values())
            .flatMap(operation -> Algorithms.of(operation).stream())
            .map(Algorithm::name)
            .distinct()
            .toList();

    private World world;
    private List<SimulatedRank> ranks;

    /** The ranks that the fault strikes, and its time. */
    private Set<Integer> hit;

    private long at;

    @ParameterizedTest
    @EnumSource(Fault.class)
    void everyRankEndsWithTheRightResultOrTheRightFailure(Fault fault) {
        long first = Long.getLong("ringway.firstSeed", 0);
        long runs = Math.ceilDiv(
                Long.getLong("ringway.seeds", Boolean.getBoolean("ringway.full") ? 10_000 : 280),
                Fault.values().length);
        long disrupted = 0;
        for (long seed = first; seed < first + runs; seed++) {
            try {
                simulate(seed, fault);
                judge(fault);
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("seed " + seed + ", " + fault, e);
            }
            disrupted += ranks.stream().noneMatch(this::finishedUndisturbed) ? 1 : 0;
        }
        // A fault that came only after the program had ended would pass every check.
        if (fault != Fault.NONE && fault != Fault.SHORT_PAUSE && runs >= 20) {
            assertThat(disrupted)
                    .as("runs in which the fault struck every rank")
                    .isGreaterThan(runs / 2);
        }
    }

    @ParameterizedTest
    @CsvSource({"1190, LONG_PAUSE", "1252, KILLS"})
    void rareOrdersOfEventsEndWell(long seed, Fault fault) {
        simulate(seed, fault);
        judge(fault);
    }

    @Test
    void anotherIncarnationIsNotTakenForAMember() {
        world = new World(1);
        List<Member> members = members(2);
        SimulatedRank member = new SimulatedRank(world, members, 1, new AlgorithmRules(""));
        SimulatedRank successor = new SimulatedRank(
                world,
                List.of(
                        members.get(0),
                        new Member(
                                members.get(1).address(), 99, 1, members.get(1).host(), 1, "", 1)),
                1,
                new AlgorithmRules(""));
        member.execute(member::start);
        successor.execute(successor::start);
        world.runUntil(10 * SimulatedRank.TIMEOUT);
        assertThat(member.firstFailure.ranks()).containsExactly(1);
        assertThat(successor.firstFailure.ranks()).containsExactly(0);
        assertThat(member.finishedWith).containsExactly(0);
    }

    private List<Member> members(int size) {
        return IntStream.range(0, size)
                .mapToObj(number -> world.member(number, number, number))
                .toList();
    }

    private void simulate(long seed, Fault fault) {
        world = new World(seed * Fault.values().length + fault.ordinal());
        SplittableRandom random = world.random;
        int size = random.nextInt(2, random.nextInt(10) == 0 ? 24 : 10);
        AlgorithmRules rules = new AlgorithmRules(ALGORITHMS.get(random.nextInt(ALGORITHMS.size())) + ","
                + ALGORITHMS.get(random.nextInt(ALGORITHMS.size())) + "@4K");
        long program = random.nextLong();
        ranks = Stream.generate(() -> new SimulatedRank(world, members(size), program, rules))
                .limit(size)
                .toList();
        ranks.forEach(rank -> rank.schedule(random.nextLong(World.MILLI), rank::start));
        SimulatedRank culprit = ranks.get(random.nextInt(3) == 0 ? 0 : random.nextInt(size));
        at = random.nextLong(World.MILLI, 60 * World.MILLI);
        hit = new TreeSet<>(Set.of(culprit.self));
        switch (fault) {
            case NONE -> {}
            case SHORT_PAUSE -> world.schedule(World.NOBODY, at, () -> culprit.pausedUntil = at + 2 * World.SECOND);
            case LONG_PAUSE ->
                world.schedule(World.NOBODY, at, () -> culprit.pausedUntil = at + 3 * SimulatedRank.LIVENESS);
            case LATE -> culprit.lateUntil = 2 * SimulatedRank.TIMEOUT;
            case MISMATCH -> culprit.mistake = ProgramStep.Mistake.values()[random.nextInt(1, 5)];
            case KILLS -> {
                // Later kills fall while the survivors agree, and favour the ranks that lead them.
                random.ints(random.nextInt(4), 0, Math.min(size, 4)).forEach(hit::add);
                hit.forEach(rank -> world.schedule(
                        World.NOBODY,
                        at + (rank == culprit.self ? 0 : random.nextLong(10 * World.MILLI)),
                        ranks.get(rank)::kill));
            }
            case PARTITION -> {
                random.ints(random.nextInt(size - 1), 0, size).forEach(hit::add);
                world.schedule(World.NOBODY, at, () -> world.partition(hit, Long.MAX_VALUE));
            }
        }
        world.runUntil(10 * SimulatedRank.TIMEOUT);
        assertThat(ranks).as("ranks that hang").allMatch(rank -> rank.ended);
    }

    private void judge(Fault fault) {
        for (SimulatedRank rank : ranks) {
            switch (fault) {
                case NONE, SHORT_PAUSE ->
                    assertThat(finishedUndisturbed(rank))
                            .as("%s", rank.firstFailure)
                            .isTrue();
                case LATE -> {
                    assertThat(rank.firstFailure.reason()).isEqualTo(Reason.TIMEOUT);
                    assertThat(rank.firstFailure.ranks()).containsExactlyElementsOf(hit);
                    assertThat(rank.failedAt)
                            .isBetween(SimulatedRank.TIMEOUT, SimulatedRank.TIMEOUT + 3 * World.SECOND);
                }
                case MISMATCH -> {
                    assertThat(rank.firstFailure.reason()).isEqualTo(Reason.MISMATCH);
                    assertThat(rank.firstFailure.ranks()).containsAll(hit);
                    assertThat(rank.completedCalls()).isLessThan(2);
                    assertThat(rank.failedAt).isLessThan(2 * World.SECOND);
                }
                case KILLS -> judgeKills(rank);
                case LONG_PAUSE, PARTITION -> judgeCutOff(rank, fault == Fault.LONG_PAUSE && hit.contains(rank.self));
            }
        }
        // Ranks that start the program again must all do so in the same group, or two jobs would write the same
        // results.
        if (fault != Fault.KILLS) {
            assertThat(ranks.stream()
                            .filter(rank -> rank.finishedWith != null && rank.finishedWith.size() < ranks.size())
                            .map(rank -> rank.finishedWith)
                            .distinct())
                    .as("the shrunk groups that finished")
                    .hasSizeLessThan(2);
        }
    }

    private void judgeKills(SimulatedRank rank) {
        if (hit.contains(rank.self) || finishedUndisturbed(rank)) {
            return;
        }
        assertThat(rank.firstFailure.reason()).isEqualTo(Reason.PEER_LOST);
        assertThat(rank.firstFailure.ranks()).isNotEmpty().isSubsetOf(hit);
        assertThat(rank.failedAt - at).isLessThan(World.SECOND);
        assertThat(rank.finishedWith)
                .as("the group in which survivor %d finished", rank.self)
                .isNotNull();
        if (ranks.stream().noneMatch(this::finishedUndisturbed)) {
            assertThat(rank.finishedWith).containsAll(sideOf(rank));
        }
    }

    /** Judges a rank after some ranks fell silent for the others, by a partition or by a pause. */
    private void judgeCutOff(SimulatedRank rank, boolean paused) {
        if (finishedUndisturbed(rank)) {
            return;
        }
        List<Integer> side = sideOf(rank);
        assertThat(rank.firstFailure.reason()).isEqualTo(Reason.PEER_LOST);
        if (paused) {
            return;
        }
        assertThat(rank.firstFailure.ranks()).isNotEmpty().doesNotContainAnyElementsOf(side);
        assertThat(rank.failedAt - at).isLessThan(2 * SimulatedRank.LIVENESS + 2 * World.SECOND);
        // A rank that finished before the fault has left for good, which changes the count of the votes.
        if (ranks.stream().noneMatch(this::finishedUndisturbed)) {
            boolean majority = 2 * side.size() > ranks.size() || (2 * side.size() == ranks.size() && side.contains(0));
            assertThat(rank.finishedWith)
                    .as("the group in which rank %d finished", rank.self)
                    .isEqualTo(majority ? side : null);
        }
    }

    /** Returns the ranks that the fault struck if it struck this one, and otherwise the rest. */
    private List<Integer> sideOf(SimulatedRank rank) {
        return IntStream.range(0, ranks.size())
                .filter(other -> hit.contains(other) == hit.contains(rank.self))
                .boxed()
                .toList();
    }

    private boolean finishedUndisturbed(SimulatedRank rank) {
        return rank.firstFailure == null && rank.finishedWith != null;
    }
}
