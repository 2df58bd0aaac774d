package dev.ringway.arrays.internal.device;

import dev.ringway.gpu.GpuStream;
import dev.ringway.gpu.Kernel;
import dev.ringway.gpu.Program;

/** A kernel whose arguments are given in the order of its parameters. Owned by one thread. */
final class Launch {
    /** HIP counts a grid's threads in 32 bits. */
    static final int MAX_BLOCKS = (1 << 24) - 1;

    private final Kernel kernel;
    private final GpuStream stream;
    private int next;

    Launch(Program program, String name, GpuStream stream) {
        this.kernel = program.kernel(name).block(Source.THREADS, 1, 1);
        this.stream = stream;
    }

    /** Gives an integer or an address. */
    Launch with(long value) {
        kernel.set(next++, value);
        return this;
    }

    Launch with(boolean value) {
        return with(value ? 1L : 0L);
    }

    Launch with(double value) {
        kernel.set(next++, value);
        return this;
    }

    /** Queues a run on some blocks, unless there are none. Kernels loop over the blocks that a grid cannot hold. */
    void on(long blocks) {
        next = 0;
        if (blocks > 0) {
            kernel.grid((int) Math.min(blocks, MAX_BLOCKS), 1, 1).launch(stream);
        }
    }

    /** Queues a run with a thread for each of some items. */
    void forEach(long items) {
        on(Math.ceilDiv(items, Source.THREADS));
    }
}
