package dev.ringway.internal.engine.plan;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ringway.internal.engine.algorithm.Algorithms;
import dev.ringway.spi.Operation;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

@Execution(ExecutionMode.CONCURRENT)
class VerifierTest {
    private static final PlanShape SUM = new PlanShape(Operation.ALL_REDUCE, 0, false, false);

    /**
     * Whether to run the long form: {@code -Dringway.full=true}. The short one has fewer sizes, and smaller large ones.
     */
    private static final boolean FULL = Boolean.getBoolean("ringway.full");

    static Stream<Arguments> algorithms() {
        return Stream.of(Operation.values())
                .flatMap(operation ->
                        Algorithms.of(operation).stream().map(algorithm -> Arguments.of(operation, algorithm)));
    }

    @ParameterizedTest
    @MethodSource("algorithms")
    void passesUpTo64Ranks(Operation operation, Algorithm algorithm) {
        boolean hasUneven = (operation.cutsInput() || operation.cutsOutput()) && algorithm.allowsUneven();
        for (int size = 1; size <= 64; size += FULL || size < 19 ? 1 : 15) {
            for (int variant = 0; variant < (hasUneven ? 8 : 4); variant++) {
                int root = operation.isRooted() ? variant * 7 % size : 0;
                verify(
                        algorithm,
                        new PlanShape(operation, root, variant >= 4, variant % 2 == 1),
                        size,
                        variant % 4 < 2 ? 1 : 1 + size / 3);
            }
        }
    }

    @ParameterizedTest
    @MethodSource("algorithms")
    void passesLargeGroups(Operation operation, Algorithm algorithm) {
        verify(
                algorithm,
                new PlanShape(operation, operation.isRooted() ? 93 : 0, false, true),
                FULL ? 1000 : 100,
                FULL ? 100 : 20);
        verify(algorithm, new PlanShape(operation, 0, false, false), FULL ? 1024 : 128, 1);
    }

    @Test
    void catchesADeadlock() {
        assertThatThrownBy(() -> verify(plan -> {
                    plan.send(plan.ahead(1), Span.in(0, 1));
                    plan.endRound();
                    plan.receiveReduce(plan.ahead(1), Span.in(0, 1), Span.out(0, 1));
                }))
                .hasMessageContaining("deadlocks");
    }

    @Test
    void catchesATermCountedTwice() {
        assertThatThrownBy(() -> verify(plan -> {
                    for (Span own : List.of(Span.in(0, 1), Span.out(0, 1))) {
                        plan.send(plan.ahead(1), Span.in(0, 1));
                        plan.receiveReduce(plan.ahead(1), own, Span.out(0, 1));
                        plan.endRound();
                    }
                }))
                .hasMessageContaining("wrong terms");
    }

    private static void verify(Consumer<PlanBuilder> steps) {
        Algorithm broken = new Algorithm() {
            @Override
            public String name() {
                return "broken";
            }

            @Override
            public void record(PlanBuilder plan) {
                steps.accept(plan);
            }

            @Override
            public double cost(CostModel costs, double bytes) {
                return 0;
            }

            @Override
            public int blocks(Topology topology) {
                return 1;
            }
        };
        verify(broken, SUM, 2, 1);
    }

    private static void verify(Algorithm algorithm, PlanShape shape, int size, int hosts) {
        new Verifier(
                        algorithm,
                        shape,
                        new Topology(new SplittableRandom(size)
                                .ints(size, 0, hosts)
                                .boxed()
                                .toList()))
                .verify();
    }
}
