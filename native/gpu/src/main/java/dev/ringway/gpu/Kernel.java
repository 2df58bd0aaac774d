package dev.ringway.gpu;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A GPU function with the shape and the arguments of its next launch. They are kept between launches, and nothing here
 * allocates. One thread at a time may use it.
 *
 * {@snippet :
 * scale.grid(blocks, 1, 1).block(256, 1, 1).set(0, data).set(1, data.count()).set(2, 0.5f).launch(stream);
 * }
 *
 * <p>Each argument must be set with the type of its parameter, which cannot be checked. One that is not set is 0. A kernel
 * has at most 64 parameters.
 */
public final class Kernel {
    private static final int MAX_PARAMETERS = 64;

    private final String name;
    private final long function;
    private final int[] grid = {1, 1, 1};
    private final int[] block = {1, 1, 1};
    private final @Nullable GpuBuffer[] buffers = new GpuBuffer[MAX_PARAMETERS];

    private final @Nullable MemorySegment[] structs = new MemorySegment[MAX_PARAMETERS];

    /** This holds the arguments' values, and after them a pointer to each. */
    private final MemorySegment slots = Arena.ofAuto().allocate(JAVA_LONG, 2 * MAX_PARAMETERS);

    private final MemorySegment pointers = slots.asSlice(MAX_PARAMETERS * Long.BYTES);

    private int used;
    private int sharedBytes;

    Kernel(String name, long function) {
        this.name = name;
        this.function = function;
        for (long i = 0; i < MAX_PARAMETERS; i++) {
            pointers.setAtIndex(JAVA_LONG, i, slots.address() + i * Long.BYTES);
        }
    }

    /**
     * {@return this kernel, with a number of blocks}
     *
     * @param x the blocks along x
     * @param y the blocks along y
     * @param z the blocks along z
     */
    public Kernel grid(int x, int y, int z) {
        return shape(grid, x, y, z);
    }

    /**
     * {@return this kernel, with a number of threads in each block}
     *
     * @param x the threads along x
     * @param y the threads along y
     * @param z the threads along z
     */
    public Kernel block(int x, int y, int z) {
        return shape(block, x, y, z);
    }

    private Kernel shape(int[] extents, int x, int y, int z) {
        if (x < 1 || y < 1 || z < 1) {
            throw new IllegalArgumentException(name + " cannot have the extents " + x + ", " + y + ", " + z);
        }
        extents[0] = x;
        extents[1] = y;
        extents[2] = z;
        return this;
    }

    /**
     * {@return this kernel, with dynamic shared memory}
     *
     * @param bytes the size for each block, up to the platform's default limit of 48 or 64 KiB
     */
    public Kernel sharedBytes(int bytes) {
        sharedBytes = bytes;
        return this;
    }

    /**
     * {@return this kernel, with a pointer argument}
     *
     * @param index the parameter's position, from 0
     * @param buffer the memory, which must be open at each launch
     */
    public Kernel set(int index, GpuBuffer buffer) {
        set(index, buffer.address());
        buffers[index] = buffer;
        return this;
    }

    /**
     * {@return this kernel, with a 64-bit integer or a raw address as an argument}
     *
     * @param index the parameter's position, from 0
     * @param value the argument
     */
    public Kernel set(int index, long value) {
        Objects.checkIndex(index, MAX_PARAMETERS);
        slots.setAtIndex(JAVA_LONG, index, value);
        buffers[index] = null;
        if (structs[index] != null) {
            structs[index] = null;
            pointers.setAtIndex(JAVA_LONG, index, slots.address() + (long) index * Long.BYTES);
        }
        used = Math.max(used, index + 1);
        return this;
    }

    /**
     * {@return this kernel, with an integer argument of any width}
     *
     * @param index the parameter's position, from 0
     * @param value the argument
     */
    public Kernel set(int index, int value) {
        return set(index, (long) value);
    }

    /**
     * {@return this kernel, with a {@code double} argument}
     *
     * @param index the parameter's position, from 0
     * @param value the argument
     */
    public Kernel set(int index, double value) {
        return set(index, Double.doubleToRawLongBits(value));
    }

    /**
     * {@return this kernel, with a {@code float} argument}
     *
     * @param index the parameter's position, from 0
     * @param value the argument
     */
    public Kernel set(int index, float value) {
        return set(index, Float.floatToRawIntBits(value));
    }

    /**
     * {@return this kernel, with a structure as an argument by value}
     *
     * @param index the parameter's position, from 0
     * @param struct native memory with at least the parameter's bytes, which are read at each launch
     */
    public Kernel set(int index, MemorySegment struct) {
        if (!struct.isNative()) {
            throw new IllegalArgumentException("argument " + index + " of " + name + " must lie in native memory");
        }
        set(index, 0L);
        structs[index] = struct;
        pointers.setAtIndex(JAVA_LONG, index, struct.address());
        return this;
    }

    /**
     * Queues a run, with the arguments as they are now.
     *
     * @param stream a stream of the GPU that the kernel was compiled for
     */
    public void launch(GpuStream stream) {
        for (int i = 0; i < used; i++) {
            MemorySegment struct = structs[i];
            if (struct != null && !struct.scope().isAlive()) {
                throw new IllegalStateException("argument " + i + " of " + name + " has been freed");
            }
            GpuBuffer buffer = buffers[i];
            if (buffer != null) {
                buffer.lifetime.requireOpen();
                stream.uses(buffer);
            }
        }
        int status = Driver.launch(function, grid, block, sharedBytes, stream.enter(), pointers);
        if (status != 0) {
            throw new GpuException("cannot launch " + name + " on a grid of " + Arrays.toString(grid) + " blocks of "
                    + Arrays.toString(block) + " threads: " + Driver.describe(status));
        }
    }
}
