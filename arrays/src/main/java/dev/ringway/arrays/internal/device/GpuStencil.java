package dev.ringway.arrays.internal.device;

import static java.util.Objects.requireNonNull;

import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.arrays.internal.compute.Band;
import dev.ringway.arrays.internal.compute.BandPiece;
import dev.ringway.arrays.internal.compute.Kernels;
import dev.ringway.arrays.internal.compute.Stencil;
import dev.ringway.gpu.GpuBuffer;
import dev.ringway.gpu.GpuStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Applies stencils on a GPU. Narrow bands on up to three axes take the one pass of {@code stencil.cu}; anything else takes
 * a pass for each band. Owned by one thread.
 */
final class GpuStencil {
    /** The widest band whose weights and samples a thread keeps in registers. */
    private static final int MOST_REACH = 2;

    /** What follows the last band becomes the kernel's x if it is as long as a warp, which frees z for the band. */
    private static final int WARP = 32;

    private static final Stencil.Axis UNIT = new Stencil.Axis(null, 0, 1, 1);

    /** How a stencil is applied. */
    private interface Plan {
        void run(long y, long x);
    }

    private final GpuStream stream;
    private final DataType type;
    private final Kernels kernels;
    private final Launch addBand;
    private final Map<Stencil, Plan> plans = new WeakHashMap<>();
    private final Map<Band, GpuBuffer> tables = new HashMap<>();

    GpuStencil(GpuStream stream, DataType type, Kernels kernels, Launch addBand) {
        this.stream = stream;
        this.type = type;
        this.kernels = kernels;
        this.addBand = addBand;
    }

    void apply(Stencil stencil, long y, long x) {
        if (stencil.reals() == 0) {
            return;
        }
        Plan plan = plans.get(stencil);
        if (plan == null) {
            plan = planOf(stencil);
            plans.put(stencil, plan);
        }
        plan.run(y, x);
    }

    private Plan planOf(Stencil stencil) {
        List<Stencil.Axis> axes = IntStream.range(0, stencil.axisCount()).mapToObj(stencil::axis).toList();
        List<Stencil.Axis> zyx = new ArrayList<>(axes);
        if (zyx.size() < 3 && zyx.getLast().stride() >= WARP) {
            zyx.add(new Stencil.Axis(null, 0, zyx.getLast().stride(), 1));
        }
        while (zyx.size() < 3) {
            zyx.add(zyx.size() - 1, UNIT);
        }
        boolean narrow = axes.stream().allMatch(axis -> reachOf(axis) <= MOST_REACH);
        Plan fused = narrow && zyx.size() == 3 ? fused(zyx.get(0), zyx.get(1), zyx.get(2)) : null;
        return fused != null ? fused : bandByBand(axes, stencil.reals());
    }

    /** Returns null if the block is too large for the kernel's 32-bit indices. */
    private @Nullable Plan fused(Stencil.Axis z, Stencil.Axis y, Stencil.Axis x) {
        long row = x.extent() * x.stride();
        // A tile is 32 wide and 8 high, unless the block is too narrow or too low for that.
        int threadBits = bitsFor(Source.THREADS);
        int xBits = Math.min(bitsFor(row), Math.max(bitsFor(WARP), threadBits - bitsFor(y.extent())));
        long xTiles = Math.ceilDiv(row, 1L << xBits);
        long yTiles = Math.ceilDiv(y.extent(), Source.THREADS >> xBits);
        long blocks = xTiles * yTiles * Math.ceilDiv(z.extent(), Source.depth(type));
        if (blocks > Launch.MOST_BLOCKS || Math.max(row, y.extent()) > Integer.MAX_VALUE / (2 * MOST_REACH)) {
            return null;
        }
        Source source = Source.stencil(type, reachOf(z), reachOf(y), reachOf(x));
        Launch launch = new Launch(source.compileFor(stream.device()), "stencil", stream);
        long[] arguments = Stream.of(argumentsOf(z), argumentsOf(y), argumentsOf(x), LongStream.of(x.stride(), xBits, xTiles, yTiles))
                .flatMapToLong(part -> part)
                .toArray();
        return (out, in) -> {
            launch.with(out).with(in);
            for (long argument : arguments) {
                launch.with(argument);
            }
            launch.on(blocks);
        };
    }

    private static int bitsFor(long count) {
        return Long.SIZE - Long.numberOfLeadingZeros(count - 1);
    }

    private static int reachOf(Stencil.Axis axis) {
        Band band = axis.band();
        return band == null ? -1 : band.reach();
    }

    private LongStream argumentsOf(Stencil.Axis axis) {
        Band band = axis.band();
        if (band == null) {
            return LongStream.of(axis.extent(), Kernels.NONE, 0);
        }
        Band local = band.block(axis.first(), axis.extent());
        return LongStream.of(axis.extent(), tableOf(local), local.edge());
    }

    private Plan bandByBand(List<Stencil.Axis> axes, long reals) {
        BandPiece[] pieces = axes.stream()
                .filter(axis -> axis.band() != null)
                .map(axis -> new BandPiece(
                        requireNonNull(axis.band()),
                        reals / axis.extent() / axis.stride(),
                        axis.stride(),
                        axis.first(),
                        axis.extent(),
                        axis.first(),
                        axis.extent()))
                .toArray(BandPiece[]::new);
        return (y, x) -> {
            kernels.fill(y, 0, 0, type.isComplex() ? reals / 2 : reals);
            for (BandPiece piece : pieces) {
                add(piece, y, x);
            }
        };
    }

    void add(BandPiece piece, long y, long x) {
        Band band = piece.band();
        long table = tableOf(band);
        addBand.with(y).with(x).with(table);
        addBand.with(band.size()).with(band.edge()).with(band.low()).with(band.width());
        addBand.with(piece.outer()).with(piece.inner()).with(piece.sourceFirst()).with(piece.sourceCount());
        addBand.with(piece.first()).with(piece.count()).with(piece.firstRow()).with(piece.rows());
        addBand.forEach(piece.outer() * piece.rows() * piece.inner());
    }

    private long tableOf(Band band) {
        GpuBuffer table = tables.get(band);
        if (table == null) {
            double[] weights = band.table();
            float[] floats = new float[weights.length];
            for (int i = 0; i < weights.length; i++) {
                floats[i] = (float) weights[i];
            }
            table = stream.device().copyOf(Source.realOf(type) == DataType.FLOAT32 ? Buffer.of(floats) : Buffer.of(weights));
            tables.put(band, table);
        }
        return table.address();
    }

    void close() {
        tables.values().forEach(GpuBuffer::close);
    }
}
