package dev.ringway.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.algorithm.Algorithm;
import dev.ringway.internal.algorithm.Algorithms;
import dev.ringway.internal.algorithm.Overrides;
import dev.ringway.internal.watch.Failure;
import dev.ringway.spi.Operation;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Seeded simulations of faults. {@code -Dringway.seeds=10000} runs more, and {@code -Dringway.firstSeed} repeats one. */
class SimulationTest {
    private enum Fault {
        NONE,
        SHORT_PAUSE,
        KILLS,
        LATE,
        MISMATCH,
        PARTITION
    }

    @Test
    void everyRankEndsWithTheRightResultOrTheRightFailure() {
        long first = Long.getLong("ringway.firstSeed", 0);
        for (long seed = first; seed < first + Long.getLong("ringway.seeds", 600); seed++) {
            Fault fault = Fault.values()[(int) (seed % Fault.values().length)];
            try {
                simulate(seed, fault);
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("seed " + seed + ", " + fault, e);
            }
        }
    }

    private static void simulate(long seed, Fault fault) {
        World world = new World(seed);
        SplittableRandom random = world.random;
        int size = random.nextInt(2, random.nextInt(10) == 0 ? 24 : 10);
        List<String> names = Stream.of(Operation.values())
                .flatMap(operation -> Algorithms.of(operation).stream())
                .map(Algorithm::name)
                .distinct()
                .toList();
        Overrides overrides = new Overrides(
                names.get(random.nextInt(names.size())) + "," + names.get(random.nextInt(names.size())) + "@4K");
        long calls = random.nextLong();
        for (int rank = 0; rank < size; rank++) {
            world.ranks.add(new SimulatedRank(world, rank, calls, overrides));
            world.schedule(rank, random.nextLong(World.MILLI), world.ranks.get(rank)::start);
        }
        int culprit = random.nextInt(3) == 0 ? 0 : random.nextInt(size);
        long at = random.nextLong(60 * World.MILLI);
        Set<Integer> hit = new TreeSet<>(Set.of(culprit));
        switch (fault) {
            case NONE -> {}
            case SHORT_PAUSE ->
                world.schedule(-1, at, () -> world.ranks.get(culprit).pausedUntil = world.now + 2 * World.SECOND);
            case LATE -> world.ranks.get(culprit).lateUntil = 2 * SimulatedRank.TIMEOUT;
            case MISMATCH -> world.ranks.get(culprit).twist = random.nextInt(1, 5);
            case KILLS -> {
                // Later kills fall while the survivors agree, and favour the ranks that lead them.
                random.ints(random.nextInt(4), 0, Math.min(size, 4)).forEach(hit::add);
                hit.forEach(rank -> world.schedule(
                        -1,
                        at + (rank == culprit ? 0 : random.nextLong(10 * World.MILLI)),
                        world.ranks.get(rank)::kill));
            }
            case PARTITION -> {
                random.ints(random.nextInt(size), 0, size).forEach(hit::add);
                world.schedule(-1, at, () -> world.partition(hit));
            }
        }
        world.runUntil(10 * SimulatedRank.TIMEOUT);
        assertThat(world.ranks).as("ranks that hang").allMatch(SimulatedRank::hasEnded);
        judge(fault, world.ranks, hit, at);
    }

    private static void judge(Fault fault, List<SimulatedRank> ranks, Set<Integer> hit, long at) {
        for (int number = 0; number < ranks.size(); number++) {
            SimulatedRank rank = ranks.get(number);
            Failure failure = rank.firstFailure;
            switch (fault) {
                case NONE, SHORT_PAUSE -> assertThat(failure).isNull();
                case LATE -> {
                    assertThat(failure.reason()).isEqualTo(Reason.TIMEOUT);
                    assertThat(failure.ranks()).containsExactlyElementsOf(hit);
                }
                case MISMATCH -> {
                    assertThat(failure.reason()).isEqualTo(Reason.MISMATCH);
                    assertThat(failure.ranks()).containsAll(hit);
                    assertThat(rank.completedCalls()).isLessThan(2);
                    assertThat(rank.failedAt).isLessThan(2 * World.SECOND);
                }
                case KILLS -> {
                    assertThat(hit.contains(number) || rank.finishedWith != null)
                            .as("survivor %d finishes", number)
                            .isTrue();
                    if (failure != null) {
                        assertThat(hit).containsAll(failure.ranks());
                        assertThat(rank.failedAt - at).isLessThan(World.SECOND);
                    }
                }
                case PARTITION ->
                    assertThat(failure == null ? Reason.PEER_LOST : failure.reason())
                            .isEqualTo(Reason.PEER_LOST);
            }
        }
        // A rank that ended its calls before the partition has left for good, so any two later groups must share a
        // rank.
        List<List<Integer>> groups = ranks.stream()
                .map(rank -> rank.finishedWith)
                .filter(Objects::nonNull)
                .distinct()
                .toList();
        groups.forEach(
                one -> groups.forEach(other -> assertThat(one).as("two jobs").containsAnyElementsOf(other)));
    }
}
