package dev.ringway.arrays;

import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import javax.imageio.ImageIO;

/**
 * RGB pixels to draw on. It has digits of its own, as servers often have no fonts. Areas are boxes of rows and columns.
 */
final class Canvas {
    private static final int WHITE = 0xffffff;
    private static final int BLACK = 0x202020;
    private static final int NOT_FINITE = 0x00b050;
    private static final int[] SCALE = {0x123a70, 0x4f94c8, 0xf7f7f7, 0xdc6a50, 0x78101f};
    private static final int[] RANKS = {0x8ec1e6, 0xf6bd7c, 0x9fd6a0, 0xec9c9c, 0xc4aee0, 0xeadf8c, 0x8fd8d2};

    /** Each digit's five rows of three dots, as octal digits from the top. */
    private static final int[] DIGITS = {075557, 026227, 071747, 071717, 055711, 074717, 074757, 071111, 075757, 075717
    };

    /** The side of a digit's dot, in pixels. */
    private static final int DOT = 2;

    final int width;
    final int height;
    final int[] pixels;

    Canvas(int width, int height) {
        this.width = width;
        this.height = height;
        this.pixels = new int[width * height];
        Arrays.fill(pixels, WHITE);
    }

    static Canvas sideBySide(List<Canvas> panels, int gap) {
        Canvas all = new Canvas(
                panels.stream().mapToInt(panel -> panel.width + gap).sum() - gap,
                panels.stream().mapToInt(panel -> panel.height).max().orElseThrow());
        int left = 0;
        for (Canvas panel : panels) {
            for (int row = 0; row < panel.height; row++) {
                System.arraycopy(panel.pixels, row * panel.width, all.pixels, row * all.width + left, panel.width);
            }
            left += panel.width + gap;
        }
        return all;
    }

    byte[] toPng() throws IOException {
        BufferedImage image = new BufferedImage(width, height, BufferedImage.TYPE_INT_RGB);
        image.setRGB(0, 0, width, height, pixels, 0, width);
        ByteArrayOutputStream png = new ByteArrayOutputStream();
        ImageIO.write(image, "png", png);
        return png.toByteArray();
    }

    /** Returns the colour of a value on the scale from 0 to 1. */
    static int colourOf(double value) {
        if (!Double.isFinite(value)) {
            return NOT_FINITE;
        }
        double position = Math.clamp(value, 0, 1) * (SCALE.length - 1);
        int stop = Math.min((int) position, SCALE.length - 2);
        int colour = 0;
        for (int shift = 0; shift < 24; shift += 8) {
            int from = SCALE[stop] >> shift & 0xff;
            int to = SCALE[stop + 1] >> shift & 0xff;
            colour |= (int) Math.round(from + (position - stop) * (to - from)) << shift;
        }
        return colour;
    }

    static int colourOfRank(int rank) {
        return RANKS[rank % RANKS.length];
    }

    void fill(Box area, int colour) {
        fill(area.start(0), area.start(1), area.extent(0), area.extent(1), colour);
    }

    private void fill(long top, long left, long rows, long columns, int colour) {
        for (long row = top; row < top + rows; row++) {
            Arrays.fill(pixels, (int) (row * width + left), (int) (row * width + left + columns), colour);
        }
    }

    void outline(Box area) {
        for (int axis = 0; axis < 2; axis++) {
            fill(area.with(axis, area.start(axis), area.start(axis) + 1), BLACK);
            fill(area.with(axis, area.end(axis) - 1, area.end(axis)), BLACK);
        }
    }

    /** Writes a number in an area's corner, if it fits. */
    void label(Box area, int number) {
        String text = Integer.toString(number);
        long top = area.start(0) + 1;
        long left = area.start(1) + 1;
        int rows = 7 * DOT;
        int columns = (4 * text.length() + 1) * DOT;
        if (area.extent(0) < rows + 2 || area.extent(1) < columns + 2) {
            return;
        }
        fill(top, left, rows, columns, WHITE);
        for (int i = 0; i < text.length(); i++) {
            for (int dot = 0; dot < 15; dot++) {
                if ((DIGITS[text.charAt(i) - '0'] >> 14 - dot & 1) != 0) {
                    fill(top + (1L + dot / 3) * DOT, left + (1 + 4L * i + dot % 3) * DOT, DOT, DOT, BLACK);
                }
            }
        }
    }
}
