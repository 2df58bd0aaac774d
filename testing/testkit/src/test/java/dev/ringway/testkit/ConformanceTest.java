package dev.ringway.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.Group;
import dev.ringway.harness.Child;
import dev.ringway.harness.Ranks;
import dev.ringway.harness.Tools;
import dev.ringway.internal.engine.algorithm.Algorithms;
import dev.ringway.internal.engine.plan.Algorithm;
import dev.ringway.spi.Operation;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ConformanceTest {
    private static final List<String> TRANSPORTS = List.of("shm", "tcp");

    /** Every algorithm on 1 to 9 ranks over both transports. The short form takes each algorithm at one of these. */
    static Stream<Arguments> forced() {
        List<String> names = Stream.of(Operation.values())
                .flatMap(operation -> Algorithms.of(operation).stream())
                .map(Algorithm::name)
                .distinct()
                .toList();
        return IntStream.range(0, names.size() * 18)
                .filter(i -> Tools.FULL || i % 18 == i / 18 % 2 * 9 + 2 + i / 18 % 4)
                .mapToObj(i -> Arguments.of(names.get(i / 18), i % 9 + 1, TRANSPORTS.get(i % 18 / 9)));
    }

    @ParameterizedTest
    @MethodSource("forced")
    void withAForcedAlgorithm(String name, int size, String transport) {
        Set<Operation> served = Stream.of(Operation.values())
                .filter(operation -> Algorithms.of(operation).stream()
                        .anyMatch(algorithm -> algorithm.name().equals(name)))
                .collect(Collectors.toSet());
        Group.runLocal(
                size,
                Local.CONFIG.withAlgorithm(name).withTransports(transport),
                Conformance.standard().only(served)::check);
    }

    @ParameterizedTest
    @CsvSource({"1,shm,false", "2,shm,false", "3,shm,true", "4,tcp,false"})
    void withTheCostModel(int size, String transport, boolean reproducible) {
        Group.runLocal(
                size,
                Local.CONFIG.withTransports(transport).withReproducible(reproducible),
                Conformance.standard()::check);
    }

    @Test
    void withNoBufferingOfMessages() {
        Group.runLocal(
                3,
                Local.CONFIG.with("RINGWAY_EAGER_LIMIT", "0"),
                Conformance.standard().only(Set.of(Operation.SEND))::check);
    }

    static Stream<Arguments> processes() {
        return IntStream.range(0, 18).mapToObj(i -> Arguments.of(i % 9 + 1, TRANSPORTS.get(i / 9)));
    }

    @ParameterizedTest
    @MethodSource("processes")
    @Tag("long")
    void withProcesses(int size, String transport) {
        assertThat(Ranks.run(size, Map.of("RINGWAY_TRANSPORT", transport), Conformance.class))
                .allMatch(output -> output.contains("passed"));
    }

    @Test
    void withNoJvmFlagAndNoWarning() {
        List<String> plain = Child.java(List.of("-XX:TieredStopAtLevel=1"), Conformance.class).stream()
                .filter(word -> !word.startsWith("--"))
                .toList();
        try (Ranks ranks = new Ranks(2, _ -> plain, _ -> Map.of())) {
            assertThat(ranks.finish()).allMatch(output -> output.matches("rank . of 2 passed \\d+ cases on engine"));
        }
    }
}
