package dev.ringway.gpu.internal;

import dev.ringway.DataType;
import dev.ringway.ReduceOp;
import dev.ringway.gpu.GpuBuffer;
import dev.ringway.gpu.GpuException;
import dev.ringway.gpu.GpuStream;
import dev.ringway.gpu.internal.binding.Api;
import dev.ringway.gpu.internal.binding.Config;
import dev.ringway.gpu.internal.binding.Symbol;
import dev.ringway.gpu.internal.communicator.Communicator;
import dev.ringway.internal.spi.InternalCall;
import dev.ringway.internal.spi.LibraryWindow;
import dev.ringway.internal.spi.StreamBackend;
import dev.ringway.internal.support.Log;
import dev.ringway.spi.Call;
import dev.ringway.spi.DeviceStream;
import dev.ringway.spi.Work;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * One rank's end of a group in NCCL or RCCL. It takes device buffers only. The caller enqueues, the driving thread
 * starts and polls, and they share only what the communicator's lock or this object's guards.
 */
public final class NcclBackend implements StreamBackend {
    public final Registrations registrations;
    public final Communicator communicator;
    final CallTranslator translator;
    final BiasKernel bias;

    /** Is null if short buffers travel one by one, as the ranks of another framework expect. */
    final @Nullable BucketKernel buckets;

    private final Reductions reductions;
    private final boolean canCompile;
    private final int rank;
    private final int size;
    private final GpuStream ownStream;
    private final GpuBuffer token;
    private final List<NcclBatch> batches = new ArrayList<>();
    private final ArrayDeque<NcclBatch> idle = new ArrayDeque<>();
    private final AtomicBoolean takenForSuccessor = new AtomicBoolean();
    private volatile boolean hasSuccessor;
    private volatile boolean adopted;
    private volatile boolean suspended;

    private NcclBackend(Communicator communicator, Reductions reductions, boolean canCompile, boolean foreign) {
        this.communicator = communicator;
        this.reductions = reductions;
        this.canCompile = canCompile;
        this.rank = communicator.context.rank();
        this.size = communicator.context.size();
        this.ownStream = communicator.device.newStream();
        this.token = communicator.device.allocate(DataType.FLOAT32, 1);
        this.translator = new CallTranslator(rank, size, token);
        this.bias = new BiasKernel(communicator.device);
        this.buckets = canCompile && !foreign && size > 1 ? new BucketKernel(communicator.device) : null;
        this.registrations = new Registrations(communicator);
    }

    /** Takes over a communicator, even if it throws. */
    public static NcclBackend of(
            Communicator communicator, Reductions reductions, boolean canCompile, boolean foreign) {
        try {
            return new NcclBackend(communicator, reductions, canCompile, foreign);
        } catch (RuntimeException e) {
            communicator.stop();
            communicator.release();
            throw e;
        }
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
                                        || (canCompile && BiasKernel.covers(call.type()))));
        };
    }

    @Override
    public @Nullable String admit(Call call) {
        requireUsable();
        CallOptions options = CallOptions.of(call);
        String config = options == null ? null : options.admit(call, communicator.device);
        String placement = registrations.isEmpty() || (InternalCall.of(call).list() == null && !supportsOnDevice(call))
                ? null
                : registrations.placementOf(call);
        return config == null || placement == null ? (config != null ? config : placement) : config + ", " + placement;
    }

    @Override
    public void requireUsable() {
        if (suspended) {
            throw new IllegalStateException(
                    Api.TITLE + " is suspended in this group of rank " + rank + "; call Nccl.resume first");
        }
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
    public boolean enqueuesAtOnce() {
        return true;
    }

    @Override
    public Work start(Call call) {
        return startGroup(List.of(call));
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
    public Batch enqueue(List<Call> calls, DeviceStream stream) {
        // A single rank waits for nobody and cannot hang, so it skips the cost of an event.
        boolean captured = size > 1 && stream.isCapturing();
        if (captured) {
            communicator.noteUnmonitoredWork();
        }
        return takeBatch().begin(calls, (GpuStream) stream, size > 1 && !captured);
    }

    private synchronized NcclBatch takeBatch() {
        NcclBatch batch = idle.pollLast();
        if (batch == null) {
            batch = new NcclBatch(this);
            batches.add(batch);
        }
        return batch;
    }

    synchronized void recycle(NcclBatch batch) {
        idle.add(batch);
    }

    @Override
    public @Nullable LibraryWindow newWindow(DataType type, long count, DeviceStream stream) {
        requireUsable();
        return Api.has(Symbol.PUT_SIGNAL) && canCompile && size > 1
                ? new NcclWindow(this, type, count, (GpuStream) stream)
                : null;
    }

    /** Frees the library's memory on the GPU, or allocates it again. This is a collective. */
    void setSuspended(boolean value) {
        if (value != suspended) {
            communicator.perform(
                    value ? Symbol.SUSPEND : Symbol.RESUME,
                    comm -> value ? Api.call(Symbol.SUSPEND, comm, Api.SUSPEND_MEMORY) : Api.call(Symbol.RESUME, comm));
            suspended = value;
        }
    }

    public void noteAdopted() {
        adopted = true;
    }

    /** Returns whether the communicator is known to block. */
    boolean blocks() {
        return !adopted
                && Config.of(communicator.context.settings(), Api.VERSION).blocks();
    }

    /**
     * Returns whether a communicator can be split from this one, which is the same on all ranks. The library counts a
     * communicator's children, and a grow that failed may have been counted on some ranks only. The config of an
     * adopted one is unknown.
     */
    public boolean canSplit() {
        return Api.has(Symbol.SPLIT) && !hasSuccessor && !adopted && !suspended;
    }

    /** Returns the communicator for a shrink or a grow, but only once, or else null. */
    public @Nullable Communicator takeForSuccessor() {
        return adopted || suspended || takenForSuccessor.getAndSet(true) ? null : communicator;
    }

    @Override
    public void retain() {
        hasSuccessor = true;
        communicator.retain();
    }

    @Override
    public void release() {
        communicator.release();
    }

    @Override
    public void abort() {
        communicator.stop();
        try {
            ownStream.synchronize(Duration.ofSeconds(1));
        } catch (GpuException e) {
            Log.debug("a GPU that has failed touches no buffer", e);
        }
    }

    @Override
    public void close() {
        communicator.release();
        try (ownStream;
                token) {
            synchronized (this) {
                batches.forEach(NcclBatch::close);
            }
        } catch (GpuException e) {
            Log.debug("a GPU that has failed has nothing left to free", e);
        }
    }
}
