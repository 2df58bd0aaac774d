package dev.ringway.arrays.internal.host;

import dev.ringway.arrays.internal.compute.StridedCopy;
import dev.ringway.natives.C;
import java.lang.foreign.MemorySegment;

/** Strided copies on the CPU. */
final class HostCopy {
    /** A transposition takes this many elements of each row at a time, whose cache lines then serve the next rows. */
    private static final int STRIP = 32;

    private final Loops loops;
    private final int parts;
    private final long bytes;

    HostCopy(Loops loops, int parts, long bytes) {
        this.loops = loops;
        this.parts = parts;
        this.bytes = bytes;
    }

    void run(long to, long from, StridedCopy copy) {
        walk(copy, copy.depth() - 1, to + copy.toOffset() * bytes, from + copy.fromOffset() * bytes);
    }

    private void walk(StridedCopy copy, int level, long to, long from) {
        if (level == 1 && !copy.hasRuns()) {
            strips(copy, to, from);
            return;
        }
        StridedCopy.Loop loop = copy.loop(level);
        for (long i = 0; i < loop.count(); i++) {
            long target = to + i * loop.toStride() * bytes;
            long source = from + i * loop.fromStride() * bytes;
            if (level > 1) {
                walk(copy, level - 1, target, source);
            } else if (copy.isAdding()) {
                add(target, source, copy.loop(0).count() * parts);
            } else {
                MemorySegment.copy(
                        C.MEMORY, source, C.MEMORY, target, copy.loop(0).count() * bytes);
            }
        }
    }

    private void add(long to, long from, long reals) {
        for (long done = 0; done < reals; done += HostKernels.TILE) {
            long at = done * bytes / parts;
            loops.sum2(to + at, 1, to + at, 1, from + at, (int) Math.min(HostKernels.TILE, reals - done));
        }
    }

    private void strips(StridedCopy copy, long to, long from) {
        StridedCopy.Loop columns = copy.loop(0);
        StridedCopy.Loop rows = copy.loop(1);
        for (long column = 0; column < columns.count(); column += STRIP) {
            for (long row = 0; row < rows.count(); row++) {
                loops.copyStrided(
                        to + (row * rows.toStride() + column * columns.toStride()) * bytes,
                        columns.toStride() * bytes,
                        from + (row * rows.fromStride() + column * columns.fromStride()) * bytes,
                        columns.fromStride() * bytes,
                        parts,
                        copy.isAdding(),
                        (int) Math.min(STRIP, columns.count() - column));
            }
        }
    }
}
