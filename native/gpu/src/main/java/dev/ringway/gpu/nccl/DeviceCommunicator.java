package dev.ringway.gpu.nccl;

import dev.ringway.gpu.internal.NcclBackend;
import dev.ringway.gpu.internal.NcclControls;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicBoolean;

/** A group's {@code ncclDevComm}, for kernels that are built with the device headers of the NCCL that is loaded. */
public final class DeviceCommunicator implements AutoCloseable {
    private final NcclBackend backend;
    private final MemorySegment struct;
    private final AtomicBoolean closed = new AtomicBoolean();

    DeviceCommunicator(NcclBackend backend, MemorySegment struct) {
        this.backend = backend;
        this.struct = struct;
    }

    /** {@return its bytes, to pass by value with {@link dev.ringway.gpu.Kernel#set(int, MemorySegment)}} */
    public MemorySegment struct() {
        if (closed.get()) {
            throw new IllegalStateException("this device communicator has been closed");
        }
        return struct.asReadOnly();
    }

    /** Frees it, once its kernels have ended. Closing the group does so too, and closing twice is harmless. */
    @Override
    public void close() {
        if (!closed.getAndSet(true)) {
            NcclControls.destroyDeviceCommunicator(backend, struct);
        }
    }
}
