package dev.ringway.arrays;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.GroupConfig;
import dev.ringway.Mark;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Function;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What shows an array or a solve to a person. */
class PictureTest {
    private static final int BLUE = 0x123a70;
    private static final int WHITE = 0xf7f7f7;
    private static final int RED = 0x78101f;
    private static final int GREEN = 0x00b050;
    private static final int LINE = 0x202020;

    @TempDir
    Path folder;

    private BufferedImage drawn(int ranks, Function<Workspace, Picture[]> pictures) throws IOException {
        Path file = folder.resolve("x.png");
        Suite.onHost(ranks, workspace -> {
            try {
                Picture.write(file, pictures.apply(workspace));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
        return ImageIO.read(file.toFile());
    }

    private static int[] row(BufferedImage image, int y, int... columns) {
        return Arrays.stream(columns).map(x -> image.getRGB(x, y) & 0xffffff).toArray();
    }

    @Test
    void valuesBecomeColours() throws IOException {
        BufferedImage image = drawn(4, workspace -> {
            DistributedArray x = Layout.scattered(workspace, DataType.FLOAT32, 3, 2, 3)
                    .tiledOn(1, 2)
                    .zeros();
            x.fill((i, j, k) -> i != 1 ? 5 : j == 0 ? 2.0 * (k - 1) : k == 0 ? Double.NaN : k == 1 ? 2 : -2);
            Picture middle = Picture.of(x).withSize(3, 2);
            return new Picture[] {
                middle, middle.withAxes(-1, 1).withSize(2, 3), middle.at(0, 2).withRange(0, 10), middle.withSize(1, 2)
            };
        });

        assertThat(image.getWidth()).isEqualTo(3 + 8 + 2 + 8 + 3 + 8 + 1);
        assertThat(row(image, 0, 0, 1, 2, 11, 12, 21, 32)).containsExactly(BLUE, WHITE, RED, BLUE, GREEN, WHITE, WHITE);
        assertThat(row(image, 1, 0, 1, 2, 11, 12)).containsExactly(GREEN, RED, BLUE, WHITE, RED);
    }

    @Test
    void aCutShowsEachBlockAndItsRank() throws IOException {
        BufferedImage image = drawn(2, workspace -> new Picture[] {
            Picture.ofCut(Layout.scattered(workspace, DataType.FLOAT64, 4).scatteredOn(0, 1, 3))
        });

        assertThat(image.getWidth()).isEqualTo(400);
        assertThat(row(image, 50, 0, 50, 99, 100, 200))
                .containsExactly(LINE, Canvas.colourOfRank(0), LINE, LINE, Canvas.colourOfRank(1));
        // The middle row of a 0 has a hole, and that of a 1 a stroke.
        assertThat(row(image, 7, 3, 5, 7, 103, 105, 107))
                .containsExactly(LINE, 0xffffff, LINE, 0xffffff, LINE, 0xffffff);
    }

    @Test
    void whatCannotBeDrawnIsRefusedOnEveryRank() {
        Suite.onHost(2, workspace -> {
            Picture cut = Picture.ofCut(Layout.scattered(workspace, DataType.FLOAT64, 4, 3));

            assertThatIOException()
                    .isThrownBy(() -> Picture.write(folder.resolve("none/x.png"), cut))
                    .withMessageContaining("there is no folder");
            assertThatIOException()
                    .isThrownBy(() -> Picture.write(folder, cut))
                    .withMessageContaining("it is a folder");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> cut.withSize(0, 9))
                    .withMessageContaining("0 x 9");
            assertThatIllegalArgumentException().isThrownBy(() -> cut.at(1, 3)).withMessageContaining("no index 3");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> Picture.ofCut(Layout.scattered(workspace, DataType.FLOAT64, 0)))
                    .withMessageContaining("nothing to show");
        });
    }

    @Test
    void aMarkReachesTheProfile() {
        Path trace = folder.resolve("trace.json");

        Group.runLocal(1, GroupConfig.fromEnvironment().withProfile(trace), world -> {
            try (Workspace workspace = Workspace.host(world);
                    Mark _ = workspace.local().mark("set-up")) {
                Layout.scattered(workspace, DataType.FLOAT64, 4).zeros().fill(1);
            }
        });

        assertThat(trace).content().contains("{\"name\":\"set-up\",\"cat\":\"mark\"");
    }
}
