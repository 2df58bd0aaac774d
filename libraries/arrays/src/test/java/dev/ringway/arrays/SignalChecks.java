package dev.ringway.arrays;

import dev.ringway.DataType;
import java.util.stream.IntStream;

/** Non-stationary convolution and Kirchhoff modelling, against matrices that are written out from their definitions. */
record SignalChecks(Workspace workspace, DataType type) {
    void run() {
        for (Layout layout : Suite.cuts(workspace, type, 8, 2, 6)) {
            nonStationary(layout, type, new int[] {0}, new long[] {3, 5}, new long[] {1}, new long[] {2});
            nonStationary(
                    layout, layout.real().type(), new int[] {-1}, new long[] {1, 15}, new long[] {9}, new long[] {1});
            nonStationary(
                    layout, type, new int[] {0, 2}, new long[] {2, 3, 3, 5}, new long[] {2, -1}, new long[] {4, 3});
        }
        kirchhoff(Layout.replicated(workspace, type, 4, 5));
        kirchhoff(Layout.scattered(workspace, type, 4, 5).tiledOn());
    }

    /**
     * Returns the share of filter j in the filter of a sample, which is a hat function that is flat beyond the ends.
     */
    private static double share(long sample, long j, long filters, long origin, long spacing) {
        double clamped = Math.min(Math.max(sample, origin), origin + (filters - 1) * spacing);
        return Math.max(0, 1 - Math.abs(clamped - (origin + j * spacing)) / spacing);
    }

    private void nonStationary(
            Layout layout, DataType filterType, int[] axes, long[] bank, long[] origins, long[] spacings) {
        Layout filters = Layout.replicated(workspace, filterType, bank);
        Matrix weights = Matrix.random((int) filters.count(), 1, filterType, 4);
        long[] shape = layout.shape();
        int size = (int) layout.count();
        Matrix matrix = new Matrix(size, size);
        for (int column = 0; column < size; column++) {
            for (int entry = 0; entry < weights.rows; entry++) {
                long[] filterAndTap = Indices.of(bank, entry);
                long[] index = Indices.of(shape, column);
                double share = 1;
                for (int i = 0; i < axes.length; i++) {
                    int axis = Math.floorMod(axes[i], shape.length);
                    share *= share(index[axis], filterAndTap[i], bank[i], origins[i], spacings[i]);
                    index[axis] += filterAndTap[axes.length + i] - bank[axes.length + i] / 2;
                }
                int row = Indices.flat(shape, index);
                if (row >= 0) {
                    matrix.re[row * size + column] += share * weights.re[entry];
                    matrix.im[row * size + column] += share * weights.im[entry];
                }
            }
        }
        DistributedArray array = weights.spread(filters);
        LinearOperator operator = axes.length == 1
                ? Operators.nonStationaryConvolution(layout, axes[0], array, origins[0], spacings[0])
                : Operators.nonStationaryConvolution(layout, axes, array, origins, spacings);
        matrix.assertMatches(operator, type, "non-stationary convolution");
    }

    /** The traces are too short for the farthest points. */
    private void kirchhoff(Layout image) {
        double[][] sources = {{0, 1}, {-1, 6.5}, {0.5, 11}};
        double[][] receivers = {{0, 0}, {1, 9}};
        double[] wavelet = {0.25, 1, -0.5};
        int nt = 9;
        Matrix spikes = new Matrix(6 * nt, 20);
        IntStream.range(0, 6 * 20).forEach(i -> {
            int trace = i / 20;
            int point = i % 20;
            double z = 2.0 * Math.floorDiv(point, 5);
            double x = 3.0 * (point % 5);
            double[] source = sources[trace / 2];
            double[] receiver = receivers[trace % 2];
            double u = (Math.hypot(z - source[0], x - source[1]) + Math.hypot(z - receiver[0], x - receiver[1]))
                    / (7 * 0.3);
            int k = (int) u;
            if (k < nt - 1) {
                spikes.re[(trace * nt + k) * 20 + point] = 1 - u + k;
                spikes.re[(trace * nt + k + 1) * 20 + point] = u - k;
            }
        });
        Kirchhoff kirchhoff = Kirchhoff.inConstantVelocity(image, new double[] {2, 3}, 7, sources, receivers);
        Matrix.of(nt, nt, (i, j) -> Math.abs(i - j) <= 1 ? wavelet[i - j + 1] : 0)
                .between(6, 1)
                .times(spikes)
                .assertMatches(kirchhoff.operator(nt, 0.3, wavelet, 1), type, "Kirchhoff");
    }
}
