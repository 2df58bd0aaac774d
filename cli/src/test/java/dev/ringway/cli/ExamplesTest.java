package dev.ringway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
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
