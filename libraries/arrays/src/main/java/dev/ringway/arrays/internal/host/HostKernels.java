package dev.ringway.arrays.internal.host;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import dev.ringway.DataType;
import dev.ringway.arrays.internal.compute.AxisFft;
import dev.ringway.arrays.internal.compute.BandPiece;
import dev.ringway.arrays.internal.compute.Kernels;
import dev.ringway.arrays.internal.compute.Measure;
import dev.ringway.arrays.internal.compute.Product;
import dev.ringway.arrays.internal.compute.Shrinkage;
import dev.ringway.arrays.internal.compute.Spreading;
import dev.ringway.arrays.internal.compute.Stencil;
import dev.ringway.arrays.internal.compute.StridedCopy;
import dev.ringway.arrays.internal.compute.VaryingFilter;
import dev.ringway.natives.C;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The CPU's kernels. A fused kernel runs several simple loops over one tile that stays in the first-level cache, so it
 * moves no more memory than one big loop would, and the JIT compiler has few loops to compile.
 */
final class HostKernels implements Kernels {
    /** Real numbers in a tile. Four tiles of doubles fill half of a 32 KiB cache. */
    static final int TILE = 512;

    private final boolean complex;
    private final int parts;
    private final long realBytes;
    private final Loops loops;
    private final HostStencil stencils;
    private final HostProduct products;
    private final HostCopy copies;
    private final HostVaryingFilter varyingFilters;
    private final Map<AxisFft, AxisFft.Plan> plans = new HashMap<>();
    private final HostProcessor processor;
    private @Nullable FftLibrary ffts;

    // The memory lives as long as this object is reachable, and only its own methods use the address.
    private final MemorySegment spare = Arena.ofAuto().allocate(2L * TILE * Double.BYTES, 64);

    HostKernels(HostProcessor processor, DataType type) {
        this.processor = processor;
        complex = type.isComplex();
        parts = complex ? 2 : 1;
        realBytes = type.byteSize() / parts;
        loops = Loops.of(realBytes == Double.BYTES);
        stencils = new HostStencil(loops, realBytes);
        products = new HostProduct(type, this, loops, processor.sharesHost());
        copies = new HostCopy(loops, parts, type.byteSize());
        varyingFilters = new HostVaryingFilter(loops, parts, realBytes);
    }

    private long bytesOf(long n) {
        return n * parts * realBytes;
    }

    private int tileAt(long at, long bytes) {
        return (int) Math.min(TILE, (bytes - at) / realBytes);
    }

    private static void accumulate(double p, long accumulator, double value) {
        if (accumulator != NONE) {
            C.MEMORY.set(JAVA_DOUBLE, accumulator, Measure.fold(p, C.MEMORY.get(JAVA_DOUBLE, accumulator), value));
        }
    }

    @Override
    public void fill(long out, double re, double im, long n) {
        for (long at = 0, bytes = bytesOf(n); at < bytes; at += TILE * realBytes) {
            loops.fill(out + at, re, complex ? im : re, tileAt(at, bytes));
        }
    }

    @Override
    public void combine(long out, double a, long x, double b, long y, long n, long squares) {
        double sum = 0;
        for (long at = 0, bytes = bytesOf(n); at < bytes; at += TILE * realBytes) {
            int tile = tileAt(at, bytes);
            if (y == NONE) {
                loops.scale(out + at, a, a, x + at, tile);
            } else {
                loops.sum2(out + at, a, x + at, b, y + at, tile);
            }
            sum += squares == NONE ? 0 : loops.dot(out + at, out + at, tile);
        }
        accumulate(2, squares, sum);
    }

    @Override
    public void combineComplex(long out, double re, double im, long x, long y, long n) {
        for (long at = 0, bytes = bytesOf(n); at < bytes; at += TILE * realBytes) {
            int tile = tileAt(at, bytes);
            loops.scaleComplex(y == NONE ? out + at : spare.address(), re, im, x + at, tile);
            if (y != NONE) {
                loops.sum2(out + at, 1, spare.address(), 1, y + at, tile);
            }
        }
    }

    @Override
    public void advance(long x, double a, long c, long g, double b, long n) {
        for (long at = 0, bytes = bytesOf(n); at < bytes; at += TILE * realBytes) {
            int tile = tileAt(at, bytes);
            loops.sum2(x + at, 1, x + at, a, c + at, tile);
            loops.sum2(c + at, 1, g + at, b, c + at, tile);
        }
    }

    @Override
    public void multiply(long out, long x, long y, long n) {
        for (long at = 0, bytes = bytesOf(n); at < bytes; at += TILE * realBytes) {
            if (complex) {
                loops.multiplyComplex(out + at, x + at, y + at, tileAt(at, bytes));
            } else {
                loops.multiply(out + at, x + at, y + at, tileAt(at, bytes));
            }
        }
    }

    @Override
    public void divide(long out, long x, long y, long n) {
        for (long at = 0, bytes = bytesOf(n); at < bytes; at += TILE * realBytes) {
            loops.divide(out + at, x + at, y + at, complex, tileAt(at, bytes));
        }
    }

    @Override
    public void magnitude(long out, long x, long n) {
        for (long i = 0; i < n; i++) {
            double re = loops.read(x + bytesOf(i));
            loops.write(
                    out + i * realBytes,
                    complex ? Math.hypot(re, loops.read(x + bytesOf(i) + realBytes)) : Math.abs(re));
        }
    }

    @Override
    public void changePrecision(long out, long x, long n) {
        for (long i = 0; i < n * parts; i++) {
            if (realBytes == Double.BYTES) {
                C.MEMORY.set(
                        JAVA_FLOAT, out + i * Float.BYTES, (float) C.MEMORY.get(JAVA_DOUBLE, x + i * Double.BYTES));
            } else {
                C.MEMORY.set(JAVA_DOUBLE, out + i * Double.BYTES, C.MEMORY.get(JAVA_FLOAT, x + i * Float.BYTES));
            }
        }
    }

    @Override
    public void clip(long out, long x, double low, double high, long n) {
        for (long at = 0, bytes = bytesOf(n); at < bytes; at += TILE * realBytes) {
            loops.clip(out + at, x + at, low, high, tileAt(at, bytes));
        }
    }

    @Override
    public void conjugate(long out, long x, long n) {
        for (long at = 0, bytes = bytesOf(n); at < bytes; at += TILE * realBytes) {
            loops.scale(out + at, 1, complex ? -1 : 1, x + at, tileAt(at, bytes));
        }
    }

    @Override
    public void realDot(long x, long y, long n, long sum) {
        double total = 0;
        for (long at = 0, bytes = bytesOf(n); at < bytes; at += TILE * realBytes) {
            total += loops.dot(x + at, y + at, tileAt(at, bytes));
        }
        accumulate(2, sum, total);
    }

    @Override
    public void complexDot(long x, long y, boolean conjugate, long n, long re, long im) {
        double sign = conjugate ? 1 : -1;
        for (long at = 0, bytes = bytesOf(n); at < bytes; at += TILE * realBytes) {
            accumulate(2, re, loops.dotPairs(x + at, y + at, false, sign, tileAt(at, bytes)));
            accumulate(2, im, loops.dotPairs(x + at, y + at, true, -sign, tileAt(at, bytes)));
        }
    }

    @Override
    public void measure(double p, long x, long n, long accumulator) {
        for (long at = 0, bytes = bytesOf(n); at < bytes; at += TILE * realBytes) {
            accumulate(p, accumulator, loops.measure(p, x + at, complex, tileAt(at, bytes)));
        }
    }

    @Override
    public void collect(double p, long totals, long accumulators, int count) {
        for (long at = 0; at < (long) count * Double.BYTES; at += Double.BYTES) {
            C.MEMORY.set(JAVA_DOUBLE, totals + at, C.MEMORY.get(JAVA_DOUBLE, accumulators + at));
            C.MEMORY.set(JAVA_DOUBLE, accumulators + at, Measure.identity(p));
        }
    }

    @Override
    public void measureAlong(double p, long out, long x, long outer, long length, long inner) {
        for (long i = 0; i < outer * inner; i++) {
            C.MEMORY.set(JAVA_DOUBLE, out + i * Double.BYTES, Measure.identity(p));
        }
        for (long slab = 0; slab < outer; slab++) {
            long source = x + bytesOf(slab * length * inner);
            long target = out + slab * inner * Double.BYTES;
            if (inner == 1) {
                measure(p, source, length, target);
                continue;
            }
            for (long row = 0; row < length; row++) {
                for (long i = 0; i < inner; i++, source += bytesOf(1)) {
                    double im = complex ? loops.read(source + realBytes) : 0;
                    accumulate(p, target + i * Double.BYTES, Measure.term(p, loops.read(source), im));
                }
            }
        }
    }

    @Override
    public void shrink(Shrinkage shrinkage, long x, long from, long g, long ahead, long n, long change, long penalty) {
        long value = spare.address();
        long difference = value + TILE * Double.BYTES;
        double cutOff = shrinkage.cutOff();
        for (long at = 0, bytes = bytesOf(n); at < bytes; at += TILE * realBytes) {
            int tile = tileAt(at, bytes);
            if (g == NONE) {
                loops.scale(value, 1, 1, from + at, tile);
            } else {
                loops.sum2(value, 1, from + at, shrinkage.step, g + at, tile);
            }
            loops.threshold(shrinkage.kind, shrinkage.level, cutOff, value, complex, tile);
            loops.sum2(difference, 1, value, -1, x + at, tile);
            loops.scale(x + at, 1, 1, value, tile);
            if (ahead != NONE) {
                loops.sum2(ahead + at, 1, value, shrinkage.momentum, difference, tile);
            }
            if (change != NONE) {
                accumulate(2, change, loops.dot(difference, difference, tile));
            }
            if (penalty != NONE) {
                accumulate(1, penalty, loops.measure(shrinkage.power(), value, complex, tile));
            }
        }
    }

    @Override
    public void copy(long to, long from, StridedCopy copy) {
        copies.run(to, from, copy);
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
        products.run(product, c, a, b);
    }

    @Override
    public AxisFft.Plan plan(AxisFft fft) {
        AxisFft.Plan plan = plans.get(fft);
        if (plan == null) {
            if (ffts == null) {
                ffts = FftLibrary.of(loops, realBytes);
            }
            Kernels reals = processor.kernels(realBytes == Double.BYTES ? DataType.FLOAT64 : DataType.FLOAT32);
            plan = new HostFft(fft, ffts, reals, loops, realBytes);
            plans.put(fft, plan);
        }
        return plan;
    }

    @Override
    public void convolve(VaryingFilter filter, long y, long x, long filters) {
        fill(y, 0, 0, filter.outCount());
        varyingFilters.add(filter, y, x, filters);
    }

    @Override
    public void spread(Spreading spreading, long traces, long image, long sourceTimes, long receiverTimes) {
        if (spreading.adjoint()) {
            fill(image, 0, 0, spreading.points());
        } else {
            fill(traces, 0, 0, spreading.traces() * spreading.samples());
        }
        long tableBytes = spreading.points() * Double.BYTES;
        for (long trace = 0; trace < spreading.traces(); trace++) {
            long samples = traces + bytesOf(trace * spreading.samples());
            long down = sourceTimes + trace / spreading.receivers() * tableBytes;
            long up = receiverTimes + trace % spreading.receivers() * tableBytes;
            for (long part = 0; part < bytesOf(1); part += realBytes) {
                spreadTrace(spreading, samples + part, image + part, down, up);
            }
        }
    }

    private void spreadTrace(Spreading spreading, long samples, long image, long down, long up) {
        long step = bytesOf(1);
        double last = (double) (spreading.samples() - 1);
        for (long point = 0; point < spreading.points(); point++) {
            long at = point * Double.BYTES;
            double time =
                    (C.MEMORY.get(JAVA_DOUBLE, down + at) + C.MEMORY.get(JAVA_DOUBLE, up + at)) / spreading.interval();
            if (time >= 0 && time < last) {
                long early = samples + bytesOf((long) time);
                double late = time - Math.floor(time);
                double value = loops.read(image + point * step);
                if (spreading.adjoint()) {
                    loops.write(
                            image + point * step,
                            value + (1 - late) * loops.read(early) + late * loops.read(early + step));
                } else {
                    loops.write(early, loops.read(early) + (1 - late) * value);
                    loops.write(early + step, loops.read(early + step) + late * value);
                }
            }
        }
    }

    void close() {
        plans.clear();
        if (ffts != null) {
            ffts.close();
        }
    }
}
