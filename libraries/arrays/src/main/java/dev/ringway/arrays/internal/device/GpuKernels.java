package dev.ringway.arrays.internal.device;

import dev.ringway.DataType;
import dev.ringway.arrays.Threshold;
import dev.ringway.arrays.internal.compute.AxisFft;
import dev.ringway.arrays.internal.compute.BandPiece;
import dev.ringway.arrays.internal.compute.Kernels;
import dev.ringway.arrays.internal.compute.Product;
import dev.ringway.arrays.internal.compute.Shrinkage;
import dev.ringway.arrays.internal.compute.Spreading;
import dev.ringway.arrays.internal.compute.Stencil;
import dev.ringway.arrays.internal.compute.StridedCopy;
import dev.ringway.arrays.internal.compute.VaryingFilter;
import dev.ringway.gpu.GpuStream;
import dev.ringway.gpu.Program;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Launches the kernels of {@code kernels.cu} and {@code operators.cu} for one element type. */
final class GpuKernels implements Kernels {
    private static final int PRODUCT_TILE = 16;
    private static final int THIN_COLUMNS = 4;

    /** Fewer tiles than this would leave most of a large GPU idle. */
    private static final int MIN_THIN_TILES = 256;

    private static final int COPY_LOOPS = 4;
    private static final StridedCopy.Loop ONCE = new StridedCopy.Loop(1, 0, 0);

    private final DataType type;
    private final GpuStream stream;
    private final Program program;
    private final int accumulatorLength;
    private final Cublas cublas;
    private final GpuStencil stencils;
    private final Map<String, Launch> launches = new HashMap<>();
    private final Map<AxisFft, GpuFft> plans = new HashMap<>();
    private final GpuProcessor processor;
    private @Nullable Program operators;

    GpuKernels(GpuProcessor processor, DataType type, Cublas cublas) {
        this.processor = processor;
        this.type = type;
        this.stream = processor.stream();
        this.program = Source.kernels(type).compileFor(stream.device());
        this.accumulatorLength = processor.accumulatorLength();
        this.cublas = cublas;
        this.stencils = new GpuStencil(stream, type, this, launch("add_band"));
    }

    private Launch launch(String name) {
        return launch(program, name);
    }

    /** Returns a kernel of {@code operators.cu}. */
    Launch operator(String name) {
        if (operators == null) {
            operators = Source.operators(type).compileFor(stream.device());
        }
        return launch(operators, name);
    }

    private Launch launch(Program source, String name) {
        Launch launch = launches.get(name);
        if (launch == null) {
            launch = new Launch(source, name, stream);
            launches.put(name, launch);
        }
        return launch;
    }

    /** Returns the blocks that sweep some elements in one step each. */
    private long blocks(long n) {
        return Math.ceilDiv(n, (long) Source.THREADS * Source.unroll(type));
    }

    /** Returns no more blocks than an accumulator has room for, if there is one. */
    private long blocks(long n, long accumulator) {
        return accumulator == NONE ? blocks(n) : Math.min(blocks(n), accumulatorLength);
    }

    @Override
    public void fill(long out, double re, double im, long n) {
        launch("fill").with(out).with(re).with(im).with(n).on(blocks(n));
    }

    @Override
    public void combine(long out, double a, long x, double b, long y, long n, long squares) {
        if (y == NONE) {
            launch("scale").with(out).with(a).with(x).with(n).with(squares).on(blocks(n, squares));
        } else {
            launch("combine")
                    .with(out)
                    .with(a)
                    .with(x)
                    .with(b)
                    .with(y)
                    .with(n)
                    .with(squares)
                    .on(blocks(n, squares));
        }
    }

    @Override
    public void combineComplex(long out, double re, double im, long x, long y, long n) {
        launch("combine_complex")
                .with(out)
                .with(re)
                .with(im)
                .with(x)
                .with(y)
                .with(n)
                .on(blocks(n));
    }

    @Override
    public void advance(long x, double a, long c, long g, double b, long n) {
        launch("step_and_turn").with(x).with(a).with(c).with(g).with(b).with(n).on(blocks(n));
    }

    @Override
    public void multiply(long out, long x, long y, long n) {
        launch("multiply").with(out).with(x).with(y).with(n).on(blocks(n));
    }

    @Override
    public void divide(long out, long x, long y, long n) {
        operator("divide").with(out).with(x).with(y).with(n).forEach(n);
    }

    @Override
    public void magnitude(long out, long x, long n) {
        operator("magnitude").with(out).with(x).with(n).forEach(n);
    }

    @Override
    public void changePrecision(long out, long x, long n) {
        operator("change_precision").with(out).with(x).with(n).forEach(n);
    }

    @Override
    public void clip(long out, long x, double low, double high, long n) {
        operator("clip").with(out).with(x).with(low).with(high).with(n).forEach(n);
    }

    @Override
    public void conjugate(long out, long x, long n) {
        launch("conjugate").with(out).with(x).with(n).on(blocks(n));
    }

    @Override
    public void realDot(long x, long y, long n, long sum) {
        complexDot(x, y, true, n, sum, NONE);
    }

    @Override
    public void complexDot(long x, long y, boolean conjugate, long n, long re, long im) {
        launch("dot")
                .with(x)
                .with(y)
                .with(conjugate ? -1.0 : 1.0)
                .with(n)
                .with(re)
                .with(im)
                .on(blocks(n, re));
    }

    @Override
    public void measure(double p, long x, long n, long accumulator) {
        Launch launch = p == 2 ? launch("squares") : launch("measure").with(p);
        launch.with(x).with(n).with(accumulator).on(blocks(n, accumulator));
    }

    @Override
    public void collect(double p, long totals, long accumulators, int count) {
        launch("collect")
                .with(p)
                .with(totals)
                .with(accumulators)
                .with(accumulatorLength)
                .on(count);
    }

    @Override
    public void measureAlong(double p, long out, long x, long outer, long length, long inner) {
        if (inner == 1 && length >= Source.THREADS) {
            launch("measure_rows")
                    .with(p)
                    .with(out)
                    .with(x)
                    .with(outer)
                    .with(length)
                    .on(outer);
        } else {
            launch("measure_columns")
                    .with(p)
                    .with(out)
                    .with(x)
                    .with(outer)
                    .with(length)
                    .with(inner)
                    .forEach(outer * inner);
        }
    }

    @Override
    public void shrink(Shrinkage shrinkage, long x, long from, long g, long ahead, long n, long change, long penalty) {
        launch(shrinkage.kind == Threshold.HALF ? "shrink_half" : "shrink")
                .with(shrinkage.power())
                .with(shrinkage.step)
                .with(shrinkage.level)
                .with(shrinkage.cutOff())
                .with(shrinkage.momentum)
                .with(x)
                .with(from)
                .with(g)
                .with(ahead)
                .with(n)
                .with(change)
                .with(penalty)
                .on(blocks(n, change | penalty));
    }

    @Override
    public void copy(long to, long from, StridedCopy copy) {
        long target = to + copy.toOffset() * type.byteSize();
        long source = from + copy.fromOffset() * type.byteSize();
        if (copy.hasRuns() && copy.depth() == 2 && copy.loop(1).count() == 1) {
            combine(
                    target,
                    1,
                    source,
                    1,
                    copy.isAdding() ? target : NONE,
                    copy.loop(0).count(),
                    NONE);
        } else {
            copyLoops(target, source, copy, copy.depth() - 1);
        }
    }

    /** Runs a copy's loops from one inwards. Those that the kernel has no room for run here. */
    private void copyLoops(long to, long from, StridedCopy copy, int level) {
        if (level >= COPY_LOOPS) {
            StridedCopy.Loop loop = copy.loop(level);
            for (long i = 0, bytes = type.byteSize(); i < loop.count(); i++) {
                copyLoops(to + i * loop.toStride() * bytes, from + i * loop.fromStride() * bytes, copy, level - 1);
            }
            return;
        }
        Launch launch = launch("copy_strided").with(to).with(from).with(copy.isAdding());
        long count = 1;
        for (int i = 0; i < COPY_LOOPS; i++) {
            StridedCopy.Loop loop = i <= level ? copy.loop(i) : ONCE;
            launch.with(loop.count()).with(loop.toStride()).with(loop.fromStride());
            count *= loop.count();
        }
        launch.forEach(count);
    }

    @Override
    public void stencil(Stencil stencil, long y, long x) {
        stencils.apply(stencil, y, x);
    }

    @Override
    public void addBand(BandPiece piece, long y, long x) {
        stencils.add(piece, y, x);
    }

    @Override
    public void product(Product product, long c, long a, long b) {
        boolean thin = product.columns() <= THIN_COLUMNS;
        long tiles = product.batch()
                * Math.ceilDiv(product.rows(), PRODUCT_TILE)
                * Math.ceilDiv(product.columns(), PRODUCT_TILE);
        // cuBLAS is slow for many thin products: an MDD iteration on 400 matrices of 400 x 300 took twice as long.
        boolean ownIsFaster = thin && product.batch() > 1 && tiles >= MIN_THIN_TILES;
        if (!ownIsFaster && product.suitsBlas() && cublas.isAvailable()) {
            cublas.multiply(type, product, c, a, b);
            return;
        }
        operator(thin ? "thin_product" : "product")
                .with(c)
                .with(a)
                .with(b)
                .with(product.batch())
                .with(product.rows())
                .with(product.depth())
                .with(product.columns())
                .with(product.adjoint())
                .with(product.adding())
                .on(tiles);
    }

    @Override
    public AxisFft.Plan plan(AxisFft fft) {
        GpuFft plan = plans.get(fft);
        if (plan == null) {
            GpuKernels signal = fft.real() ? processor.kernelsOf(Source.realOf(type)) : this;
            plan = new GpuFft(fft, stream, type, signal, this);
            plans.put(fft, plan);
        }
        return plan;
    }

    @Override
    public void convolve(VaryingFilter filter, long y, long x, long filters) {
        Launch launch = operator("convolve").with(y).with(x).with(filters);
        launch.with(filter.outer()).with(filter.middle()).with(filter.inner());
        launch.with(filter.complexFilters()).with(filter.adjoint());
        addAxis(launch, filter.rows());
        addAxis(launch, filter.columns());
        launch.forEach(filter.outCount());
    }

    private static void addAxis(Launch launch, VaryingFilter.Axis axis) {
        launch.with(axis.inFirst()).with(axis.inCount()).with(axis.outFirst()).with(axis.outCount());
        launch.with(axis.filters()).with(axis.origin()).with(axis.spacing()).with(axis.taps());
    }

    @Override
    public void spread(Spreading spreading, long traces, long image, long sourceTimes, long receiverTimes) {
        if (!spreading.adjoint()) {
            fill(traces, 0, 0, spreading.traces() * spreading.samples());
        }
        Launch launch = operator(spreading.adjoint() ? "stack" : "spread");
        launch.with(traces).with(image).with(sourceTimes).with(receiverTimes);
        launch.with(spreading.sources()).with(spreading.receivers()).with(spreading.points());
        launch.with(spreading.samples()).with(spreading.interval());
        launch.forEach(spreading.points() * (spreading.adjoint() ? 1 : spreading.traces()));
    }

    void close() {
        stencils.close();
        plans.values().forEach(GpuFft::close);
    }
}
