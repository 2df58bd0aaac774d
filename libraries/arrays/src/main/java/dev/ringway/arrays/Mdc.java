package dev.ringway.arrays;

/**
 * Multi-dimensional convolution, whose inversion is multi-dimensional deconvolution (MDD). It takes real traces x of
 * shape [nt, nr] or [nt, nr, nv] to the frequency domain, multiplies frequency f by the matrix G[f] and by dt dr
 * sqrt(nt), and goes back to time. Frequencies beyond the kernel's last are dropped. Immutable.
 *
 * <p>The kernel never moves. Each rank transforms some of the traces, and an all-to-all brings each frequency to its
 * matrix and another back, so no work is done twice.
 */
public final class Mdc {
    private final DistributedArray kernel;
    private final double cell;
    private final boolean prescaled;
    private final boolean twoSided;
    private final boolean conjugated;

    private Mdc(DistributedArray kernel, double cell, boolean prescaled, boolean twoSided, boolean conjugated) {
        this.kernel = kernel;
        this.cell = cell;
        this.prescaled = prescaled;
        this.twoSided = twoSided;
        this.conjugated = conjugated;
    }

    /**
     * {@return the two-sided convolution with a kernel, for dt = dr = 1} Two-sided input has an odd nt, and its time 0
     * is in the middle.
     *
     * @param kernel the complex G, of shape [nf, ns, nr], scattered on axis 0. It is not copied.
     */
    public static Mdc of(DistributedArray kernel) {
        Layout g = kernel.layout();
        if (g.dimensions() != 3 || !g.type().isComplex() || !g.isScatteredOn(0)) {
            throw new IllegalArgumentException(
                    "the kernel of an MDC is a complex [nf, ns, nr] array that is scattered on axis 0, not " + g);
        }
        return new Mdc(kernel, 1, false, true, false);
    }

    /**
     * {@return this convolution with other spacings}
     *
     * @param dt the time between two samples
     * @param dr the distance between two receivers
     */
    public Mdc withSampling(double dt, double dr) {
        double area = Arguments.requirePositive("dt", dt) * Arguments.requirePositive("dr", dr);
        return new Mdc(kernel, area, prescaled, twoSided, conjugated);
    }

    /** {@return this convolution for a kernel that has already been multiplied by dt dr sqrt(nt)} */
    public Mdc prescaled() {
        return new Mdc(kernel, cell, true, twoSided, conjugated);
    }

    /** {@return this convolution for input whose time 0 is its first sample} */
    public Mdc oneSided() {
        return new Mdc(kernel, cell, prescaled, false, conjugated);
    }

    /** {@return this convolution with the conjugate of the kernel, which makes it a correlation} */
    public Mdc conjugated() {
        return new Mdc(kernel, cell, prescaled, twoSided, !conjugated);
    }

    /**
     * {@return the operator} Its range has ns in place of nr, and is cut as the domain is.
     *
     * @param domain the layout of x, which is real and of the kernel's precision. Cutting axis 1 moves the least data.
     */
    public LinearOperator operator(Layout domain) {
        Layout g = kernel.layout();
        if (domain.workspace() != g.workspace()
                || domain.type() != g.real().type()
                || domain.dimensions() < 2
                || domain.dimensions() > 3
                || domain.extent(1) != g.extent(2)) {
            throw LayoutMismatch.of(
                    "an [nf, ns, nr] kernel convolves a real [nt, nr] or [nt, nr, nv] array of its precision and workspace",
                    "kernel",
                    g,
                    "domain",
                    domain);
        }
        long nt = domain.extent(0);
        if (nt == 0 || g.extent(0) > nt / 2 + 1) {
            throw new IllegalArgumentException("the kernel has " + g.extent(0) + " frequencies, but " + nt
                    + " samples have only " + (nt == 0 ? 0 : nt / 2 + 1));
        }
        if (twoSided && nt % 2 == 0) {
            throw new IllegalArgumentException(
                    "a two-sided MDC needs an odd number of samples, not " + nt + "; add one, or use oneSided()");
        }
        double unit = 1 / Math.sqrt((double) nt);
        Pipeline pipeline = toFrequencies(domain, twoSided, prescaled ? unit : cell);
        LinearOperator products = Operators.fredholm1(kernel, pipeline.range());
        return pipeline.then(conjugated ? products.conjugate() : products)
                .then(toFrequencies(domain.withExtent(1, g.extent(1)), false, unit)
                        .adjoint())
                .operator();
    }

    private Pipeline toFrequencies(Layout traces, boolean shifted, double scale) {
        Layout g = kernel.layout();
        Layout shared = !traces.isReplicated()
                ? traces
                : traces.dimensions() == 2 ? traces.scatteredOn(1) : Layouts.balancedOn(traces, 1, 2);
        Layout spectra =
                traces.complex().replicated().withExtent(0, g.extent(0)).scatteredOn(0, g.sizes(0));
        FftPlanner planner =
                new FftPlanner(spectra, 0, shifted ? traces.flagsOn(0) : traces.flagsOn(), traces.flagsOn(), scale);
        return new Pipeline(traces).moveTo(shared).then(planner.plan(shared, 0));
    }
}
