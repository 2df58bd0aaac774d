package dev.ringway.arrays;

import dev.ringway.DataType;
import dev.ringway.arrays.internal.compute.Spreading;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Kirchhoff modelling, whose adjoint is migration. It maps an image of reflectivity to a trace for each source and
 * receiver. Each point of the image is added to each trace at the time that a wave takes from the source to the point
 * and on to the receiver. It is shared between the two samples around that time, and dropped from the last sample on.
 * Immutable.
 *
 * <p>The ranks share out the sources. Each works on the whole image, and the adjoint ends in one allreduce.
 */
public final class Kirchhoff {
    private final Layout image;
    private final DistributedArray sourceTimes;
    private final DistributedArray receiverTimes;

    private Kirchhoff(Layout image, DistributedArray sourceTimes, DistributedArray receiverTimes) {
        this.image = image;
        this.sourceTimes = sourceTimes;
        this.receiverTimes = receiverTimes;
    }

    /**
     * {@return the modelling for given traveltimes} The tables are not copied.
     *
     * @param image the layout of the image, of any shape. One that is cut is gathered first.
     * @param sourceTimes the {@code FLOAT64} time from each source to each point, scattered on axis 0, which counts the
     *     sources and is followed by the image's axes
     * @param receiverTimes the same for the receivers, but replicated
     */
    public static Kirchhoff withTraveltimes(
            Layout image, DistributedArray sourceTimes, DistributedArray receiverTimes) {
        requireTable(
                "source", image, sourceTimes.layout(), sourceTimes.layout().isScatteredOn(0), "scattered on axis 0");
        requireTable(
                "receiver",
                image,
                receiverTimes.layout(),
                receiverTimes.layout().isReplicated(),
                "replicated");
        return new Kirchhoff(image, sourceTimes, receiverTimes);
    }

    private static void requireTable(String role, Layout image, Layout table, boolean isCutWell, String cut) {
        if (!isCutWell
                || table.workspace() != image.workspace()
                || table.type() != DataType.FLOAT64
                || table.dimensions() != image.dimensions() + 1
                || !Arrays.equals(table.shape(), 1, table.dimensions(), image.shape(), 0, image.dimensions())) {
            throw LayoutMismatch.of(
                    "the " + role + " times must be a FLOAT64 image for each " + role + ", " + cut,
                    "times",
                    table,
                    "image",
                    image);
        }
    }

    /**
     * {@return the modelling for straight rays} Its tables of traveltimes live as long as the workspace.
     *
     * @param image the layout of the image, whose first point is at the origin
     * @param spacings the distance between points along each axis of the image
     * @param velocity the speed of the waves
     * @param sources the position of each source, as one coordinate for each axis of the image
     * @param receivers the position of each receiver
     */
    public static Kirchhoff inConstantVelocity(
            Layout image, double[] spacings, double velocity, double[][] sources, double[][] receivers) {
        Arguments.requirePositive("velocity", velocity);
        requirePoint("spacings", image, spacings);
        Arrays.stream(sources).forEach(source -> requirePoint("position of a source", image, source));
        Arrays.stream(receivers).forEach(receiver -> requirePoint("position of a receiver", image, receiver));
        return new Kirchhoff(
                image,
                times(tableOf(image, sources).scatteredOn(0), spacings, velocity, sources),
                times(tableOf(image, receivers), spacings, velocity, receivers));
    }

    private static void requirePoint(String role, Layout image, double[] point) {
        if (point.length != image.dimensions() || !Arrays.stream(point).allMatch(Double::isFinite)) {
            throw new IllegalArgumentException("the " + role + " must be one finite number for each axis of "
                    + Arrays.toString(image.shape()) + ", not " + Arrays.toString(point));
        }
    }

    private static Layout tableOf(Layout image, double[][] positions) {
        long[] shape = IntStream.rangeClosed(0, image.dimensions())
                .mapToLong(axis -> axis == 0 ? positions.length : image.extent(axis - 1))
                .toArray();
        return Layout.replicated(image.workspace(), DataType.FLOAT64, shape);
    }

    private static DistributedArray times(Layout table, double[] spacings, double velocity, double[][] positions) {
        DistributedArray times = table.zeros();
        times.fillAt(index -> {
            double squares = 0;
            for (int axis = 0; axis < spacings.length; axis++) {
                double distance = (double) index[axis + 1] * spacings[axis] - positions[(int) index[0]][axis];
                squares += distance * distance;
            }
            return Math.sqrt(squares) / velocity;
        });
        return times;
    }

    /**
     * {@return the operator from the image to traces of spikes} Its range is [sources, receivers, samples], scattered
     * on axis 0.
     *
     * @param samples the length of a trace, which begins at time 0
     * @param dt the time between two samples
     */
    public LinearOperator operator(long samples, double dt) {
        Layout sources = sourceTimes.layout();
        long receivers = receiverTimes.layout().extent(0);
        Layout whole = image.replicated();
        Layout traces = Layout.replicated(image.workspace(), image.type(), sources.extent(0), receivers, samples)
                .scatteredOn(0, sources.sizes(0));
        Spreading forward = new Spreading(
                sources.ownBlock().extent(0),
                receivers,
                image.count(),
                samples,
                Arguments.requirePositive("dt", dt),
                false);
        Spreading adjoint = forward.reversed();
        LinearOperator spreading = LinearOperator.of(whole, traces, (m, d) -> run(forward, d, m), (d, m) -> {
            run(adjoint, d, m);
            m.sumCopies();
        });
        return new Pipeline(image).moveTo(whole).then(spreading).operator();
    }

    private void run(Spreading spreading, DistributedArray traces, DistributedArray points) {
        traces.kernels()
                .spread(spreading, traces.address(), points.address(), sourceTimes.address(), receiverTimes.address());
    }

    /**
     * {@return {@link #operator(long, double)} followed by the convolution of each trace with a wavelet}
     *
     * @param samples the length of a trace
     * @param dt the time between two samples
     * @param wavelet its samples
     * @param centre the index of its time 0
     */
    public LinearOperator operator(long samples, double dt, double[] wavelet, int centre) {
        LinearOperator spikes = operator(samples, dt);
        return Operators.convolution(spikes.range().asLayout(), 2, wavelet, centre)
                .times(spikes);
    }
}
