package dev.ringway.arrays;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A picture of an array, or of how it is cut, to be written as a PNG. It shows one plane: the last axis runs to the right
 * and the one before it downwards, and any others are taken at their middle. Values go from blue through white to red, and
 * complex ones count by their magnitude. NaN and infinity are green. Immutable.
 *
 * {@snippet :
 * Picture.write(Path.of("x.png"), Picture.of(x).withCut(), Picture.ofCut(x.layout()));
 * }
 */
public final class Picture {
    private static final int DEFAULT_SIDE = 400;
    private static final int MIN_SIDE = 48;
    private static final int MAX_SIDE = 4096;
    private static final int GAP = 8;

    private record Size(int width, int height) {}

    private record Range(double low, double high) {}

    private final Layout layout;
    private final @Nullable DistributedArray array;
    private final Plane plane;
    private final boolean outlined;
    private final @Nullable Size size;
    private final @Nullable Range range;

    private Picture(
            Layout layout,
            @Nullable DistributedArray array,
            Plane plane,
            boolean outlined,
            @Nullable Size size,
            @Nullable Range range) {
        this.layout = layout;
        this.array = array;
        this.plane = plane;
        this.outlined = outlined;
        this.size = size;
        this.range = range;
    }

    /**
     * {@return a picture of an array's values, as they are when it is written}
     *
     * @param array an array that has an element
     */
    public static Picture of(DistributedArray array) {
        return new Picture(array.layout(), array, Plane.of(array.layout()), false, null, null);
    }

    /**
     * {@return a picture with each rank's block in a colour of its own, and with the rank's number}
     *
     * @param layout a layout that has an element
     */
    public static Picture ofCut(Layout layout) {
        return new Picture(layout, null, Plane.of(layout), true, null, null);
    }

    /** {@return this picture with the outline and the number of each rank's block on it} */
    public Picture withCut() {
        return new Picture(layout, array, plane, true, size, range);
    }

    /**
     * {@return this picture of another plane}
     *
     * @param down the axis that runs downwards
     * @param across the one that runs to the right
     */
    public Picture withAxes(int down, int across) {
        int[] axes = layout.distinctAxes(new int[] {down, across});
        return new Picture(layout, array, plane.along(axes[0], axes[1]), outlined, size, range);
    }

    /**
     * {@return this picture at another index of an axis that it does not show}
     *
     * @param axis that axis
     * @param index the index
     */
    public Picture at(int axis, long index) {
        if (index < 0 || index >= layout.extent(axis)) {
            throw new IllegalArgumentException("axis " + axis + " has no index " + index + " in " + layout);
        }
        return new Picture(layout, array, plane.at(layout.axisOf(axis), index), outlined, size, range);
    }

    /**
     * {@return this picture in another size} At first its longer side has 400 pixels. A pixel that covers several
     * elements shows their mean.
     *
     * @param width from 1 to 4096 pixels
     * @param height from 1 to 4096 pixels
     */
    public Picture withSize(int width, int height) {
        if (Math.min(width, height) < 1 || Math.max(width, height) > MAX_SIDE) {
            throw new IllegalArgumentException(
                    "a picture cannot have " + width + " x " + height + " pixels; each side takes 1 to " + MAX_SIDE);
        }
        return new Picture(layout, array, plane, outlined, new Size(width, height), range);
    }

    /**
     * {@return this picture with other ends of its colours} At first they are the least and the greatest value or, if
     * those differ in sign, lie evenly about zero.
     *
     * @param low the value that is darkest blue
     * @param high the greater value that is darkest red
     */
    public Picture withRange(double low, double high) {
        if (!(low < high) || !Double.isFinite(high - low)) {
            throw new IllegalArgumentException("colours cannot go from " + low + " up to " + high);
        }
        return new Picture(layout, array, plane, outlined, size, new Range(low, high));
    }

    /**
     * Writes some pictures side by side. Collective. Only rank 0 touches the file, and it is sent only the pixels.
     *
     * @param file the PNG file
     * @param pictures at least one, all of one workspace
     * @throws IOException on every rank, if the file cannot be written
     */
    public static void write(Path file, Picture... pictures) throws IOException {
        if (Arrays.stream(pictures)
                        .map(picture -> picture.layout.workspace())
                        .distinct()
                        .count()
                != 1) {
            throw new IllegalArgumentException("there must be at least one picture, and all of one workspace");
        }
        Workspace workspace = pictures[0].layout.workspace();
        List<Canvas> panels = new ArrayList<>();
        for (Picture picture : pictures) {
            panels.add(picture.draw());
        }
        CollectiveIo.together(workspace, "write " + file, () -> workspace.rank() == 0 ? save(file, panels) : file);
    }

    private static Path save(Path file, List<Canvas> panels) throws IOException {
        CollectiveIo.requireNoSpecialFile(file);
        Path folder = file.toAbsolutePath().getParent();
        if (folder != null && !Files.isDirectory(folder)) {
            throw new IOException("there is no folder " + folder);
        }
        return Files.write(file, Canvas.sideBySide(panels, GAP).toPng());
    }

    /** Returns the picture, whose values are right on rank 0. */
    private Canvas draw() {
        double zoom = DEFAULT_SIDE / (double) Math.max(plane.rows(), plane.columns());
        Canvas canvas = size != null
                ? new Canvas(size.width, size.height)
                : new Canvas(sideFor(plane.columns(), zoom), sideFor(plane.rows(), zoom));
        if (array != null) {
            double[] means = plane.means(array, canvas.width, canvas.height);
            Range ends = range != null ? range : rangeOf(means);
            Arrays.setAll(canvas.pixels, i -> Canvas.colourOf((means[i] - ends.low) / (ends.high - ends.low)));
        }
        for (int rank = 0;
                outlined
                        && rank
                                < (layout.isReplicated()
                                        ? 1
                                        : layout.workspace().size());
                rank++) {
            Box area = plane.pixelsOf(layout.block(rank), canvas.width, canvas.height);
            if (area.count() > 0) {
                if (array == null) {
                    canvas.fill(area, Canvas.colourOfRank(rank));
                }
                canvas.outline(area);
                if (!layout.isReplicated()) {
                    canvas.label(area, rank);
                }
            }
        }
        return canvas;
    }

    private static int sideFor(long elements, double zoom) {
        return (int) Math.max(MIN_SIDE, Math.round((double) elements * zoom));
    }

    private static Range rangeOf(double[] values) {
        double low = Arrays.stream(values).filter(Double::isFinite).min().orElse(0);
        double high = Arrays.stream(values).filter(Double::isFinite).max().orElse(0);
        double reach = Math.max(Math.abs(low), Math.abs(high));
        return reach == 0
                ? new Range(-1, 1)
                : low < 0 && high > 0 || low == high ? new Range(-reach, reach) : new Range(low, high);
    }
}
