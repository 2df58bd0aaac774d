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
import org.jspecify.annotations.Nullable;

/**
 * Applies stencils on a GPU. Narrow bands on up to three axes take the one pass of {@code stencil.cu}; anything else
 * takes a pass for each band. Owned by one thread.
 */
final class GpuStencil {
    /** The widest band whose weights and samples a thread keeps in registers. */
    private static final int MAX_REACH = 2;

    /**
     * The run of elements after the last band becomes the kernel's x axis if it is as long as a warp, which frees z for
     * the band.
     */
    private static final int WARP = 32;

    /** The widest load. */
    private static final int PACK_BYTES = 16;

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
        List<Stencil.Axis> axes =
                IntStream.range(0, stencil.axisCount()).mapToObj(stencil::axis).toList();
        List<Stencil.Axis> zyx = new ArrayList<>(axes);
        if (zyx.size() < 3 && zyx.getLast().stride() >= WARP) {
            zyx.add(new Stencil.Axis(null, 0, zyx.getLast().stride(), 1));
        }
        while (zyx.size() < 3) {
            zyx.add(zyx.size() - 1, UNIT);
        }
        boolean narrow = axes.stream().allMatch(axis -> reachOf(axis) <= MAX_REACH);
        if (!narrow || zyx.size() > 3 || !fitsIndices(zyx)) {
            return bandByBand(axes, stencil.reals());
        }
        int width = PACK_BYTES / Source.realOf(type).byteSize();
        Plan single = new Fused(zyx, 1);
        Plan packed = rowOf(zyx) % width == 0 ? new Fused(zyx, width) : single;
        // A block of a block matrix may start anywhere.
        return (y, x) -> ((y | x) % PACK_BYTES == 0 ? packed : single).run(y, x);
    }

    private static long rowOf(List<Stencil.Axis> zyx) {
        return zyx.getLast().extent() * zyx.getLast().stride();
    }

    private static boolean fitsIndices(List<Stencil.Axis> zyx) {
        return Math.max(rowOf(zyx), zyx.get(1).extent()) <= Integer.MAX_VALUE / (2 * MAX_REACH)
                && Tiling.of(zyx, 1).blocks <= Launch.MAX_BLOCKS;
    }

    /** How blocks cover a stencil. Each is a warp wide, unless the array is too narrow or too low for that. */
    private record Tiling(int xBits, long xTiles, long yTiles, long blocks) {
        static Tiling of(List<Stencil.Axis> zyx, int width) {
            long threads = rowOf(zyx) / width;
            long rows = zyx.get(1).extent();
            int xBits = Math.min(bitsFor(threads), Math.max(bitsFor(WARP), bitsFor(Source.THREADS) - bitsFor(rows)));
            long xTiles = Math.ceilDiv(threads, 1L << xBits);
            long yTiles = Math.ceilDiv(rows, Source.THREADS >> xBits);
            return new Tiling(
                    xBits,
                    xTiles,
                    yTiles,
                    xTiles * yTiles * Math.ceilDiv(zyx.getFirst().extent(), Source.DEPTH));
        }
    }

    /** One variant of {@code stencil.cu}, which is compiled when it first runs. */
    private final class Fused implements Plan {
        private final Source source;
        private final long[] arguments;
        private final long blocks;
        private @Nullable Launch launch;

        Fused(List<Stencil.Axis> zyx, int width) {
            Tiling tiling = Tiling.of(zyx, width);
            source = Source.stencil(
                    type, width, zyx.get(2).stride(), reachOf(zyx.get(0)), reachOf(zyx.get(1)), reachOf(zyx.get(2)));
            arguments = LongStream.concat(
                            zyx.stream().flatMapToLong(GpuStencil.this::argumentsOf),
                            LongStream.of(tiling.xBits, tiling.xTiles, tiling.yTiles))
                    .toArray();
            blocks = tiling.blocks;
        }

        @Override
        public void run(long y, long x) {
            if (launch == null) {
                launch = new Launch(source.compileFor(stream.device()), "stencil", stream);
            }
            launch.with(y).with(x);
            for (long argument : arguments) {
                launch.with(argument);
            }
            launch.on(blocks);
        }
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
        addBand.with(piece.outer())
                .with(piece.inner())
                .with(piece.sourceFirst())
                .with(piece.sourceCount());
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
            table = stream.device()
                    .copyOf(Source.realOf(type) == DataType.FLOAT32 ? Buffer.of(floats) : Buffer.of(weights));
            tables.put(band, table);
        }
        return table.address();
    }

    void close() {
        tables.values().forEach(GpuBuffer::close);
    }
}
