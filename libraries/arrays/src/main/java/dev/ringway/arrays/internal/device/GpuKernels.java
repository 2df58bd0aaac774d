package dev.ringway.arrays.internal.device;

import dev.ringway.DataType;
import dev.ringway.arrays.Threshold;
import dev.ringway.arrays.internal.compute.BandPiece;
import dev.ringway.arrays.internal.compute.Kernels;
import dev.ringway.arrays.internal.compute.Product;
import dev.ringway.arrays.internal.compute.Shrinkage;
import dev.ringway.arrays.internal.compute.Stencil;
import dev.ringway.arrays.internal.compute.StridedCopy;
import dev.ringway.gpu.GpuStream;
import dev.ringway.gpu.Program;
import java.util.HashMap;
import java.util.Map;

/** Launches the kernels of {@code kernels.cu} for one element type. */
final class GpuKernels implements Kernels {
    private static final int PRODUCT_TILE = 16;

    private final DataType type;
    private final GpuStream stream;
    private final Program program;
    private final int accumulatorLength;
    private final Cublas cublas;
    private final GpuStencil stencils;
    private final Map<String, Launch> launches = new HashMap<>();

    GpuKernels(GpuStream stream, DataType type, int accumulatorLength, Cublas cublas) {
        this.type = type;
        this.stream = stream;
        this.program = Source.kernels(type).compileFor(stream.device());
        this.accumulatorLength = accumulatorLength;
        this.cublas = cublas;
        this.stencils = new GpuStencil(stream, type, this, launch("add_band"));
    }

    private Launch launch(String name) {
        Launch launch = launches.get(name);
        if (launch == null) {
            launch = new Launch(program, name, stream);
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
        long target = to + copy.to().offset() * type.byteSize();
        long source = from + copy.from().offset() * type.byteSize();
        if (copy.run() == copy.count()) {
            combine(target, 1, source, 0, NONE, copy.count(), NONE);
            return;
        }
        launch("copy_strided")
                .with(target)
                .with(copy.to().planeStride())
                .with(copy.to().rowStride())
                .with(source)
                .with(copy.from().planeStride())
                .with(copy.from().rowStride())
                .with(copy.planes())
                .with(copy.rows())
                .with(copy.run())
                .forEach(copy.count());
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
        if (product.suitsBlas() && cublas.isAvailable()) {
            cublas.multiply(type, product, c, a, b);
            return;
        }
        launch("product")
                .with(c)
                .with(a)
                .with(b)
                .with(product.batch())
                .with(product.rows())
                .with(product.depth())
                .with(product.columns())
                .with(product.adjoint() ? 1L : 0L)
                .on(product.batch()
                        * Math.ceilDiv(product.rows(), PRODUCT_TILE)
                        * Math.ceilDiv(product.columns(), PRODUCT_TILE));
    }

    void close() {
        stencils.close();
    }
}
