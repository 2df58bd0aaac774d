package dev.ringway.gpu.internal;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ringway.DataType;
import dev.ringway.ReduceOp;
import dev.ringway.gpu.Device;
import dev.ringway.gpu.GpuBuffer;
import dev.ringway.gpu.GpuException;
import dev.ringway.gpu.GpuStream;
import dev.ringway.internal.spi.InternalCall;
import dev.ringway.internal.spi.StreamBackend;
import dev.ringway.internal.spi.StreamWork;
import dev.ringway.internal.support.Log;
import dev.ringway.natives.C;
import dev.ringway.natives.Libc;
import dev.ringway.spi.Call;
import dev.ringway.spi.DeviceStream;
import dev.ringway.spi.Work;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** One rank's end of a group in NCCL or RCCL. It takes device buffers only. Owned by the driving thread. */
public final class NcclBackend implements StreamBackend {
    final Communicator communicator;
    final CallTranslator translator;
    final BiasKernel bias;
    final Reductions reductions;
    final boolean canCompile;

    private final int rank;
    private final int size;
    private final GpuStream ownStream;
    private final GpuBuffer token;
    private final List<NcclBatch> batches = new ArrayList<>();
    private final ArrayDeque<NcclBatch> idle = new ArrayDeque<>();

    NcclBackend(Communicator communicator, Reductions reductions, boolean canCompile) {
        this.communicator = communicator;
        this.reductions = reductions;
        this.canCompile = canCompile;
        this.rank = communicator.context.rank();
        this.size = communicator.context.size();
        this.ownStream = communicator.device.newStream();
        this.token = communicator.device.allocate(DataType.FLOAT32, 1);
        this.translator = new CallTranslator(rank, size, token);
        this.bias = new BiasKernel(communicator.device);
    }

    @Override
    public boolean supports(Call call) {
        return false;
    }

    @Override
    public boolean supportsOnDevice(Call call) {
        ReduceOp op = call.op();
        return switch (call.operation()) {
            case SCAN, EXCLUSIVE_SCAN, PROBE -> false;
            // The library takes a message to the rank itself only in the same batch as its receive.
            case SEND, RECEIVE -> call.peer() != rank;
            default ->
                op == null
                        || (reductions.covers(call.type(), op)
                                && (InternalCall.of(call).bias() == null
                                        || CallTranslator.hasNativeBias(call, size)
                                        || (canCompile && BiasKernel.covers(call.type()))));
        };
    }

    @Override
    public boolean foldsBias() {
        return true;
    }

    @Override
    public boolean enqueues(Call call) {
        return true;
    }

    @Override
    public Work start(Call call) {
        return takeBatch().begin(List.of(call), ownStream, true);
    }

    @Override
    public boolean groupsCalls() {
        return true;
    }

    @Override
    public Work startGroup(List<Call> calls) {
        return takeBatch().begin(calls, ownStream, true);
    }

    @Override
    public StreamWork enqueue(List<Call> calls, DeviceStream stream) {
        // A single rank waits for nobody and cannot hang, so it skips the cost of an event.
        return takeBatch().begin(calls, (GpuStream) stream, size > 1 && !stream.isCapturing());
    }

    private NcclBatch takeBatch() {
        NcclBatch batch = idle.pollLast();
        if (batch == null) {
            batch = new NcclBatch(this);
            batches.add(batch);
        }
        return batch;
    }

    void recycle(NcclBatch batch) {
        idle.add(batch);
    }

    /** Registers a buffer, or with every rank a window, and returns what undoes that. */
    public Runnable register(GpuBuffer buffer, boolean window) {
        Symbol register = window ? Symbol.WINDOW_REGISTER : Symbol.REGISTER;
        Symbol deregister = window ? Symbol.WINDOW_DEREGISTER : Symbol.DEREGISTER;
        if (!Api.has(register) || buffer.count() == 0) {
            return () -> {};
        }
        long address = buffer.address();
        long bytes = buffer.count() * buffer.type().byteSize();
        // This stays allocated after a failure, because the library may still write to it.
        long result = Libc.calloc(Long.BYTES);
        communicator.perform(
                register.names.getFirst(),
                comm -> window
                        ? Api.call(register, comm, address, bytes, result, Api.WINDOW_SYMMETRIC)
                        : Api.call(register, comm, address, bytes, result));
        long handle = C.MEMORY.get(JAVA_LONG, result);
        Libc.free(result);
        return () -> {
            if (handle != 0 && communicator.isAlive()) {
                communicator.perform(deregister.names.getFirst(), comm -> Api.call(deregister, comm, handle));
            }
        };
    }

    /** Returns zeroed memory from the library's allocator, or ordinary memory if it has none. */
    public static GpuBuffer allocate(Device device, DataType type, long count) {
        NcclLibrary.load(device.platform(), System.getenv());
        if (!Api.has(Symbol.MEMORY_ALLOCATE) || count <= 0 || count > Long.MAX_VALUE / type.byteSize()) {
            return device.allocate(type, count);
        }
        try (Arena arena = Arena.ofConfined();
                GpuStream stream = device.newStream()) {
            MemorySegment cell = arena.allocate(JAVA_LONG);
            device.makeCurrent();
            int result = Api.call(Symbol.MEMORY_ALLOCATE, cell, count * type.byteSize());
            if (result != Api.SUCCESS) {
                throw new GpuException("ncclMemAlloc cannot allocate " + count * type.byteSize() + " bytes on " + device
                        + ", which has " + device.freeBytes() + " free: " + Api.describe(result));
            }
            long address = cell.get(JAVA_LONG, 0);
            GpuBuffer buffer = device.adopt(address, type, count, () -> {
                // Unlike the driver, the library unmaps memory without waiting for the work that uses it.
                device.synchronize();
                Log.debug("ncclMemFree gave " + Api.call(Symbol.MEMORY_FREE, address));
            });
            stream.zero(buffer);
            stream.synchronize();
            return buffer;
        }
    }

    @Override
    public void abort() {
        communicator.dispose(Symbol.ABORT);
        try {
            ownStream.synchronize(Duration.ofSeconds(1));
        } catch (GpuException e) {
            Log.debug("a GPU that has failed touches no buffer", e);
        }
    }

    @Override
    public void close() {
        if (communicator.isAlive()) {
            communicator.dispose(communicator.hasError() ? Symbol.ABORT : Symbol.DESTROY);
        }
        try (ownStream;
                token) {
            batches.forEach(NcclBatch::close);
        } catch (GpuException e) {
            Log.debug("a GPU that has failed has nothing left to free", e);
        }
    }
}
