package dev.ringway.gpu.nccl;

import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.gpu.Device;
import dev.ringway.gpu.GpuBuffer;
import dev.ringway.gpu.GpuException;
import dev.ringway.gpu.internal.NcclBackend;
import dev.ringway.internal.spi.InternalGroup;
import dev.ringway.natives.MissingLibraryException;

/** The parts of NCCL and RCCL that go beyond collectives. Registration only saves copies: no result depends on it. */
public final class Nccl {
    private Nccl() {}

    /**
     * {@return whether a group has NCCL or RCCL open} Under {@code RINGWAY_BACKEND=auto} that is settled by its first
     * collective on a GPU; if not, its device buffers go through host memory or another back end.
     *
     * @param group any group
     */
    public static boolean serves(Group group) {
        return InternalGroup.of(group).library() instanceof NcclBackend;
    }

    /**
     * {@return zeroed device memory from {@code ncclMemAlloc}, which a window and NVLink's multicast need}
     *
     * @param device the GPU
     * @param type the type of the elements
     * @param count their number
     * @throws GpuException if the library cannot be loaded, or the memory is not to be had
     */
    public static GpuBuffer allocate(Device device, DataType type, long count) {
        try {
            return NcclBackend.allocate(device, type, count);
        } catch (MissingLibraryException e) {
            throw new GpuException(String.valueOf(e.getMessage()));
        }
    }

    /**
     * {@return a buffer's registration with a group, which lets the library send from it and receive into it directly}
     * Every rank calls this. It does nothing if the group does not use the library.
     *
     * @param group the group
     * @param buffer memory that must stay open while it is registered
     */
    public static Registration register(Group group, GpuBuffer buffer) {
        return register(group, buffer, false);
    }

    /**
     * {@return a buffer's registration as a symmetric window, which enables the library's fastest kernels} Every rank
     * calls this with as many bytes, and then uses the same part of its window in each call. It does nothing if the
     * group does not use the library, or that has no windows.
     *
     * @param group the group
     * @param buffer memory from {@link #allocate}, which must stay open while it is registered
     */
    public static Registration registerWindow(Group group, GpuBuffer buffer) {
        return register(group, buffer, true);
    }

    private static Registration register(Group group, GpuBuffer buffer, boolean window) {
        if (!buffer.isOpen()) {
            throw new IllegalArgumentException("cannot register " + buffer + ", which has been closed");
        }
        return InternalGroup.of(group)
                .withLibrary(
                        buffer.device(),
                        library -> new Registration(
                                library instanceof NcclBackend nccl ? nccl.register(buffer, window) : () -> {}));
    }
}
