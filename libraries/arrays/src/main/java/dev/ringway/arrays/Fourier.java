package dev.ringway.arrays;

import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * A discrete Fourier transform along some axes of any length: Y[k] = the sum of x[t] exp(-2 pi i k t / n). It makes
 * operators for any layout. A negative axis counts from the last. Immutable.
 *
 * {@snippet :
 * LinearOperator f = Fourier.along(0, 1).real().withNorm(Fourier.Norm.ORTHO).shiftAfter(0).operator(layout);
 * }
 */
public final class Fourier {
    /** What the transform and its adjoint are multiplied by. N is the product of the transformed lengths. */
    public enum Norm {
        /** By 1. */
        NONE,
        /** By 1 / sqrt(N), which keeps lengths. */
        ORTHO,
        /** By 1 / N. */
        ONE_OVER_N
    }

    /** Stands for all the transformed axes, and is recognised by its identity. */
    private static final int[] ALL = {};

    private final int[] axes;
    private final boolean real;
    private final Norm norm;
    private final int[] shiftedBefore;
    private final int[] shiftedAfter;

    private Fourier(int[] axes, boolean real, Norm norm, int[] shiftedBefore, int[] shiftedAfter) {
        this.axes = axes;
        this.real = real;
        this.norm = norm;
        this.shiftedBefore = shiftedBefore;
        this.shiftedAfter = shiftedAfter;
    }

    /**
     * {@return the complex transform along some axes, with no scaling and no shifts}
     *
     * @param axes different axes; none for all
     */
    public static Fourier along(int... axes) {
        return new Fourier(axes.clone(), false, Norm.NONE, new int[0], new int[0]);
    }

    /**
     * {@return this transform for real input} The last listed axis keeps its bins from 0 to n / 2. Those that stand for
     * a mirror image too are multiplied by sqrt 2, so that the result is as long as the full one.
     */
    public Fourier real() {
        return new Fourier(axes, true, norm, shiftedBefore, shiftedAfter);
    }

    /**
     * {@return this transform with another scaling}
     *
     * @param scaling the scaling
     */
    public Fourier withNorm(Norm scaling) {
        return new Fourier(axes, real, scaling, shiftedBefore, shiftedAfter);
    }

    /**
     * {@return this transform for input whose time 0 is at index n / 2} That is NumPy's {@code ifftshift} first.
     *
     * @param shifted some of the transformed axes; none for all of them
     */
    public Fourier shiftBefore(int... shifted) {
        return new Fourier(axes, real, norm, shifted.length == 0 ? ALL : shifted.clone(), shiftedAfter);
    }

    /**
     * {@return this transform with frequency 0 moved to the middle of the result} That is NumPy's {@code fftshift}
     * last.
     *
     * @param shifted some of the transformed axes; none for all of them
     */
    public Fourier shiftAfter(int... shifted) {
        return new Fourier(axes, real, norm, shiftedBefore, shifted.length == 0 ? ALL : shifted.clone());
    }

    /**
     * {@return the transform, with a result that is cut as its input is}
     *
     * @param domain the layout of the input. A complex transform takes a real one too, and keeps all bins.
     */
    public LinearOperator operator(Layout domain) {
        return operator(domain, rangeFor(domain));
    }

    /**
     * {@return the transform, with a result that is cut in a given way} Leaving the axes whole that the input cuts
     * saves an all-to-all.
     *
     * @param domain the layout of the input
     * @param range a layout of the result's type and shape
     */
    public LinearOperator operator(Layout domain, Layout range) {
        return planned(domain, range, scaleFor(domain)).operator();
    }

    /**
     * {@return the operator that undoes {@link #operator(Layout)}}
     *
     * @param domain the layout of the transform's input, which is this operator's range
     */
    public LinearOperator inverse(Layout domain) {
        return inverse(domain, rangeFor(domain));
    }

    /**
     * {@return the operator that undoes {@link #operator(Layout, Layout)}}
     *
     * @param domain the layout of the transform's input, which is this operator's range
     * @param range the layout of the transform's result
     */
    public LinearOperator inverse(Layout domain, Layout range) {
        return planned(domain, range, 1 / (scaleFor(domain) * samplesOf(domain)))
                .adjoint()
                .operator();
    }

    /**
     * {@return the frequency of each index of the result along an axis}
     *
     * @param domain the layout of the input
     * @param axis a transformed axis
     * @param spacing the distance between the input's samples
     */
    public double[] frequencies(Layout domain, int axis, double spacing) {
        int index = transformed(domain, new int[] {axis})[0];
        long length = domain.extent(index);
        double[] values = new double[Doubles.lengthFor(rangeFor(domain).extent(index))];
        boolean signed = index != realAxisOf(domain);
        long shift = flags(domain, shiftedAfter)[index] ? values.length / 2 : 0;
        for (long k = 0; k < values.length; k++) {
            long cycles = signed && 2 * k >= length ? k - length : k;
            values[(int) ((k + shift) % values.length)] = (double) cycles / ((double) length * spacing);
        }
        return values;
    }

    private int[] axesOf(Layout domain) {
        int[] chosen =
                axes.length == 0 ? IntStream.range(0, domain.dimensions()).toArray() : domain.distinctAxes(axes);
        if (chosen.length == 0 || Arrays.stream(chosen).anyMatch(axis -> domain.extent(axis) == 0)) {
            throw new IllegalArgumentException("an FFT needs an axis, and at least one sample on each: " + domain);
        }
        if (real && domain.type().isComplex()) {
            throw new IllegalArgumentException("a real FFT takes a real array, not " + domain);
        }
        return chosen;
    }

    private int realAxisOf(Layout domain) {
        int[] chosen = axesOf(domain);
        return real ? chosen[chosen.length - 1] : FftPlanner.NO_AXIS;
    }

    private int[] transformed(Layout domain, int[] some) {
        int[] chosen = domain.distinctAxes(some);
        if (!Arrays.stream(chosen)
                .allMatch(axis -> Arrays.stream(axesOf(domain)).anyMatch(other -> other == axis))) {
            throw new IllegalArgumentException("the axes " + Arrays.toString(some)
                    + " are not among those that are transformed, " + Arrays.toString(axesOf(domain)));
        }
        return chosen;
    }

    private boolean[] flags(Layout domain, int[] shifted) {
        return domain.flagsOn(shifted == ALL ? axesOf(domain) : transformed(domain, shifted));
    }

    private double samplesOf(Layout domain) {
        return Arrays.stream(axesOf(domain)).mapToDouble(domain::extent).reduce(1, (a, b) -> a * b);
    }

    private double scaleFor(Layout domain) {
        return switch (norm) {
            case NONE -> 1;
            case ORTHO -> 1 / Math.sqrt(samplesOf(domain));
            case ONE_OVER_N -> 1 / samplesOf(domain);
        };
    }

    private Layout rangeFor(Layout domain) {
        int axis = realAxisOf(domain);
        return real ? domain.complex().withExtent(axis, domain.extent(axis) / 2 + 1) : domain.complex();
    }

    private Pipeline planned(Layout domain, Layout range, double scale) {
        if (!range.replicated().equals(rangeFor(domain).replicated())) {
            throw LayoutMismatch.of(
                    "the result of the FFT has another type or shape", "result", rangeFor(domain), "range", range);
        }
        return new FftPlanner(
                        range, realAxisOf(domain), flags(domain, shiftedBefore), flags(domain, shiftedAfter), scale)
                .plan(domain, axesOf(domain));
    }

    @Override
    public String toString() {
        return (real ? "a real" : "a complex") + " FFT along "
                + (axes.length == 0 ? "all axes" : Arrays.toString(axes));
    }
}
