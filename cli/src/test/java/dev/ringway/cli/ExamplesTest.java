package dev.ringway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExamplesTest {
    @TempDir
    Path folder;

    @Test
    void allReduce() {
        assertThat(Ringway.run("run", "-n", "4", Ringway.example("AllReduce.java"))
                        .lines())
                .hasSize(4)
                .allMatch(line -> line.endsWith("[4.0, 6.0, 14.0]"));
    }

    @Test
    void survive() {
        assertThat(Ringway.run("run", "-n", "3", "--keep-going", Ringway.example("Survive.java")))
                .contains("[2] pi is 3.141592654, finished by 2 ranks");
    }

    @Test
    void taskFarm() {
        assertThat(Ringway.run("run", "-n", "4", "--keep-going=rank0", Ringway.example("TaskFarm.java")))
                .contains("[0] 9592 primes, with 2 workers left");
    }

    @Test
    void sampleSort() {
        long[] sorted = IntStream.range(0, 3)
                .boxed()
                .flatMapToLong(rank -> new Random(rank).longs(100_000, 0, 1_000_000))
                .sorted()
                .toArray();
        int at = 0;
        for (String line : Ringway.run("run", "-n", "3", Ringway.example("SampleSort.java"))
                .lines()
                .toList()) {
            int count = Integer.parseInt(line.split(" ", -1)[1]);
            assertThat(line).endsWith("from " + sorted[at] + " to " + sorted[at + count - 1]);
            at += count;
        }
        assertThat(at).isEqualTo(sorted.length);
    }

    @Test
    void stencil() {
        // A plain loop over the whole plate gives this figure.
        assertThat(Ringway.run("run", "-n", "4", Ringway.example("Stencil.java")))
                .isEqualTo("[0] mean temperature 5.855402");
    }

    @Test
    @Tag("long")
    void theAutoencoderLearnsTheSameWeightsHoweverManyRanksDie() throws IOException {
        // The rows lie in a plane, so the error must vanish.
        Path file = Files.write(
                folder.resolve("plane.csv"),
                IntStream.range(0, 99)
                        .mapToObj(row -> IntStream.range(0, 10)
                                .mapToObj(i -> "" + (row % 9 * i + row % 11 * (i % 3 * 4)))
                                .collect(Collectors.joining(",")))
                        .toList());
        String alone = Ringway.run("run", Ringway.example("Autoencoder.java"), file.toString())
                .lines()
                .toList()
                .getLast();
        assertThat(alone).contains("error 0.000000 after 4000 steps");
        assertThat(Ringway.run(
                        "run",
                        "-n",
                        "4",
                        "--respawn",
                        "3",
                        Ringway.example("Autoencoder.java"),
                        file.toString(),
                        "--crash"))
                .contains("starting a late rank in its place, 2 of 3", alone.substring("[0]".length()));
    }

    @Test
    void kMeansReadsWhatSpreadsheetsSave() throws IOException {
        Path file = Files.writeString(
                folder.resolve("points.csv"), "\uFEFF\"x, m\",y\r\n0,0\r\n\r\n0,2\r\n10,0\r\n \"10\" ,4e0");
        // From the first two rows it settles on {(0,0), (10,0)} and {(0,2), (10,4)}: 25 + 25 + 26 + 26.
        assertThat(Ringway.run("run", "-n", "5", Ringway.example("KMeans.java"), file.toString(), "2"))
                .contains("inertia 102.000");
    }

    @Test
    void kMeansNamesABadLine() throws IOException {
        Path file = Files.writeString(folder.resolve("points.csv"), "1,2\n\n3,NaN\n");
        assertThat(Ringway.fail("run", "-n", "2", Ringway.example("KMeans.java"), file.toString(), "1"))
                .contains("line 3, column 2")
                .doesNotContain("Exception");
    }
}
