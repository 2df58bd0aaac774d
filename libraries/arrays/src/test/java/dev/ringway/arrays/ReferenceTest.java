package dev.ringway.arrays;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.harness.Ranks;
import dev.ringway.harness.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The examples that have the values of PyLops-MPI, and those that follow its tutorials. */
class ReferenceTest {
    /** Each paragraph is a command and what it prints. The checks on a real GPU read the same file. */
    private static final Path VALUES = Tools.root().resolve("libraries/arrays/src/test/gpu/reference.txt");

    @TempDir
    Path folder;

    static Stream<Arguments> runs() throws IOException {
        List<String> problems = List.of(Files.readString(VALUES).split("\n\n", -1));
        return IntStream.range(0, problems.size())
                .boxed()
                .flatMap(i -> (Tools.FULL ? Stream.of(1, 2, 3, 4) : Stream.of(2))
                        .map(ranks -> Arguments.of(
                                problems.get(i).lines().findFirst().orElseThrow(), ranks, problems.get(i))));
    }

    private static List<String[]> printedBy(int ranks, String... command) {
        try (Ranks job = Examples.start(ranks, command)) {
            return job.finish()
                    .getFirst()
                    .lines()
                    .map(line -> line.split(" ", -1))
                    .toList();
        }
    }

    @ParameterizedTest(name = "{0} on {1}")
    @MethodSource("runs")
    void aProgramPrintsTheReferenceValues(String command, int ranks, String problem) {
        List<String[]> expected =
                problem.lines().skip(1).map(line -> line.split(" ", -1)).toList();

        List<String[]> actual = printedBy(ranks, command.split(" ", -1));

        assertThat(actual.stream().map(line -> line[0]))
                .containsExactlyElementsOf(
                        expected.stream().map(line -> line[0]).toList());
        for (int i = 0; i < expected.size(); i++) {
            Suite.assertClose(
                    Double.parseDouble(actual.get(i)[1]) / Double.parseDouble(expected.get(i)[1]),
                    1,
                    1e-8,
                    actual.get(i)[0]);
        }
    }

    private Map<String, Double> tutorial(String name) throws IOException {
        Path picture = folder.resolve("out.png");
        List<String[]> lines = printedBy(2, name, picture.toString());
        assertThat(ImageIO.read(picture.toFile()).getWidth()).isGreaterThan(900);
        return lines.stream().collect(Collectors.toMap(line -> line[0], line -> Double.valueOf(line[1])));
    }

    @Test
    @Tag("long")
    void totalVariationRestoresTheLayersBest() throws IOException {
        Map<String, Double> errors = tutorial("PostStack");

        assertThat(errors.get("total_variation_error")).isLessThan(0.5).isLessThan(errors.get("laplacian_error"));
        assertThat(errors.get("laplacian_error")).isLessThan(1).isLessThan(errors.get("least_squares_error"));
    }

    @Test
    @Tag("long")
    void inversionBeatsTheAdjoint() throws IOException {
        for (String name : List.of("Deconvolution", "Migration")) {
            Map<String, Double> likeness = tutorial(name);

            assertThat(likeness.get("inverse_likeness"))
                    .as(name)
                    .isGreaterThan(likeness.get("adjoint_likeness") + 0.15);
        }
    }

    @Test
    @Tag("long")
    void badArgumentsGetTheUsage() {
        for (String command :
                List.of("Mdd 62 12 9 8", "Tv 40 30 10", "Fft 12 0 9", "Summa 23 x 11", "Migration --help")) {
            try (Ranks job = Examples.start(1, command.split(" ", -1))) {
                assertThat(job.get(0).awaitExit()).isEqualTo(1);
                assertThat(job.get(0).output()).startsWith("usage: ");
            }
        }
    }
}
