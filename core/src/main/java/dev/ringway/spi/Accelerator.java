package dev.ringway.spi;

import dev.ringway.DataType;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** A GPU, as a group and its back ends see it. Only the {@code gpu} module implements it. Any thread may use one. */
public interface Accelerator {
    /** The programming interface of a GPU. Later releases may add constants. */
    enum Platform {
        /** NVIDIA's. */
        CUDA,
        /** AMD's. */
        HIP
    }

    /** {@return the interface that addresses and stream handles belong to} */
    Platform platform();

    /** {@return its number among the GPUs that this process sees} */
    int index();

    /**
     * Makes this the current device of the calling operating-system thread, as native libraries expect. On a virtual
     * thread that lasts only until it next blocks.
     */
    void makeCurrent();

    /**
     * {@return zeroed device memory, which lives until it is closed}
     *
     * @param type the type of the elements
     * @param count their number
     */
    DeviceBuffer allocate(DataType type, long count);

    /** {@return a new stream, which is not ordered with the default stream} */
    DeviceStream newStream();

    /**
     * {@return zeroed, page-locked host memory, which a stream copies to and from without waiting}
     *
     * @param bytes its size
     * @param arena frees it on closing
     */
    MemorySegment allocatePinned(long bytes, Arena arena);
}
