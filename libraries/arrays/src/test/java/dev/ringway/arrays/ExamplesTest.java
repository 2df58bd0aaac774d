package dev.ringway.arrays;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.harness.Ranks;
import dev.ringway.harness.Tools;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ExamplesTest {
    private static final int WIDTH = 60;
    private static final int HEIGHT = 41;

    @TempDir
    Path folder;

    static IntStream sizes() {
        return Tools.FULL ? IntStream.of(1, 3) : IntStream.of(2);
    }

    /** The figures are those of PyLops-MPI and SciPy. */
    @ParameterizedTest
    @MethodSource("sizes")
    void inversionGivesTheKnownNorms(int ranks) {
        try (Ranks job = Examples.start(ranks, "Inversion", "128", "10")) {
            assertThat(job.finish().getFirst())
                    .contains("|x| = 317.4845769", "|y - Ax| = 723.6539478", "ms per iteration");
        }
    }

    private static int sharpLevel(int x, int y, int channel) {
        return (int) Math.round(128 + 50 * Math.sin(x + channel) + 50 * Math.cos(0.9 * y));
    }

    private static int blurredLevel(int x, int y, int channel) {
        double sum = 0;
        double weights = 0;
        for (int i = 0; i < WIDTH * HEIGHT; i++) {
            double weight = Math.exp(
                    -(Math.pow(i % WIDTH - x, 2) + Math.pow(Math.floorDiv(i, WIDTH) - y, 2)) / (2 * 1.5 * 1.5));
            sum += weight * sharpLevel(i % WIDTH, i / WIDTH, channel);
            weights += weight;
        }
        return (int) Math.round(sum / weights);
    }

    private static double errorOf(BufferedImage picture, int left) {
        int[] levels = picture.getRaster().getPixels(left, 0, WIDTH, HEIGHT, (int[]) null);
        return IntStream.range(0, levels.length)
                .map(i -> Math.abs(levels[i] - sharpLevel(i / 3 % WIDTH, i / 3 / WIDTH, i % 3)))
                .average()
                .orElseThrow();
    }

    @Test
    @Tag("long")
    void deblurRestoresAPicture() throws IOException {
        BufferedImage blurred = new BufferedImage(WIDTH, HEIGHT, BufferedImage.TYPE_INT_RGB);
        int[] levels = new int[3 * WIDTH * HEIGHT];
        Arrays.setAll(levels, i -> blurredLevel(i / 3 % WIDTH, i / 3 / WIDTH, i % 3));
        blurred.getRaster().setPixels(0, 0, WIDTH, HEIGHT, levels);
        Path input = folder.resolve("in.png");
        Path output = folder.resolve("out.png");
        ImageIO.write(blurred, "png", input.toFile());

        try (Ranks job = Examples.start(2, "Deblur", input.toString(), output.toString(), "1.5")) {
            List<String> outputs = job.finish();
            assertThat(outputs.getFirst()).contains("CGLS [" + "#".repeat(30) + "] 200/200");
            assertThat(outputs.getLast()).doesNotContain("CGLS");
        }

        BufferedImage both = ImageIO.read(output.toFile());
        assertThat(both.getRaster().getPixels(0, 0, WIDTH, HEIGHT, (int[]) null))
                .isEqualTo(levels);
        assertThat(errorOf(both, WIDTH)).isLessThan(errorOf(both, 0) / 4);
    }

    @Test
    void deblurNamesAFileThatIsNoPicture() throws IOException {
        Path input = Files.writeString(folder.resolve("in.png"), "text");

        try (Ranks job = Examples.start(
                2, "Deblur", input.toString(), folder.resolve("out.png").toString())) {
            assertThat(job.get(0).awaitExit()).isEqualTo(1);
            assertThat(job.get(0).output()).contains("in.png: it is not a PNG");
            assertThat(job.get(1).finish()).isEmpty();
        }
    }
}
