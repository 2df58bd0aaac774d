package dev.ringway.gpu.internal;

import static java.util.Objects.requireNonNull;

import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.gpu.GpuBuffer;
import dev.ringway.gpu.GpuEvent;
import dev.ringway.gpu.GpuStream;
import dev.ringway.gpu.internal.binding.Api;
import dev.ringway.gpu.internal.communicator.Communicator;
import dev.ringway.internal.spi.InternalCall;
import dev.ringway.internal.spi.StreamBackend;
import dev.ringway.spi.Call;
import dev.ringway.spi.Operation;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A batch of calls from their issue until the GPU has run them. Instances are reused. Owned by the thread that begins
 * it, and then by the driving thread.
 */
final class NcclBatch implements StreamBackend.Batch {

    private final NcclBackend backend;
    private final Communicator communicator;
    private final List<GpuBuffer> scratch = new ArrayList<>();

    private @Nullable GpuEvent event;
    private boolean followed;

    @SuppressWarnings("unused") // Keeps memory alive that the library reads.
    private @Nullable Object retained;

    NcclBatch(NcclBackend backend) {
        this.backend = backend;
        this.communicator = backend.communicator;
    }

    /**
     * Puts the calls on a stream. The library holds this thread when it first connects to a peer.
     *
     * @param follow whether the batch is complete only once they have run, or as soon as they are on the stream
     */
    NcclBatch begin(List<Call> calls, GpuStream stream, boolean follow) {
        Object what = calls.size() == 1 ? calls.getFirst() : calls;
        int result;
        // A group that fails takes the buffers out of its calls, but only once this lock is free.
        long comm = communicator.enter(what);
        try {
            result = enqueue(calls, comm, stream);
        } finally {
            try {
                freeScratch();
            } finally {
                communicator.leave();
            }
        }
        communicator.check(result, what);
        followed = follow;

        if (follow) {
            if (event == null) {
                event = communicator.device.newEvent();
            }
            event.record(stream);
        }
        return this;
    }

    private int enqueue(List<Call> calls, long comm, GpuStream stream) {
        BucketKernel packer = backend.buckets;
        List<Bucket> buckets = packer == null || calls.size() == 1 ? List.of() : Bucket.of(calls);
        List<Call> single = buckets.isEmpty() ? calls : Bucket.callsOutside(buckets, calls);
        boolean grouped = calls.size() > 1;
        for (int i = 0; i < single.size(); i++) {
            prepare(single.get(i), stream);
            grouped |= CallTranslator.needsGroup(single.get(i));
        }
        for (int i = 0; i < buckets.size(); i++) {
            requireNonNull(packer)
                    .pack(
                            buckets.get(i),
                            scratchOf(buckets.get(i).type(), buckets.get(i).count(), stream),
                            stream);
        }
        // Nothing blocks until the group has ended, so a virtual thread stays on the carrier that has the device and
        // it.
        communicator.device.makeCurrent();
        int result = grouped ? Api.group(true) : Api.SUCCESS;
        try {
            result = CallTranslator.firstOf(result, issue(single, buckets, comm, stream.handle()));
        } finally {
            result = grouped ? CallTranslator.firstOf(result, Api.group(false)) : result;
        }
        result = communicator.settle(result);
        retained = backend.translator.takeRetained();
        for (int i = 0; result == Api.SUCCESS && i < buckets.size(); i++) {
            requireNonNull(packer).unpack(buckets.get(i), scratch.get(scratch.size() - buckets.size() + i), stream);
        }
        for (int i = 0; result == Api.SUCCESS && i < single.size(); i++) {
            if (InternalCall.of(single.get(i)).bias() != null) {
                backend.bias.launch(single.get(i), stream);
            }
        }
        return result;
    }

    private void prepare(Call call, GpuStream stream) {
        uses(call.in(), stream);
        uses(call.out(), stream);
        uses(InternalCall.of(call).bias(), stream);
        CallOptions options = CallOptions.of(call);
        uses(options == null ? null : options.scale(), stream);
        if (readsCopy(call)) {
            Buffer in = requireNonNull(call.in());
            stream.copy(in, scratchOf(in.type(), in.count(), stream));
        }
        if (CallTranslator.isMadeOfMessages(call)) {
            backend.translator.copyOwnBlock(call, stream);
        }
        if (InternalCall.of(call).bias() != null) {
            backend.bias.prepare(call.type());
        }
    }

    private GpuBuffer scratchOf(DataType type, long count, GpuStream stream) {
        scratch.add(stream.allocate(type, count));
        return scratch.getLast();
    }

    private static void uses(@Nullable Buffer buffer, GpuStream stream) {
        if (buffer != null) {
            stream.uses(buffer);
        }
    }

    /** The library cannot exchange blocks in place. */
    private static boolean readsCopy(Call call) {
        return call.operation() == Operation.ALL_TO_ALL && call.isInPlace();
    }

    private int issue(List<Call> single, List<Bucket> buckets, long comm, long stream) {
        int result = Api.SUCCESS;
        int copies = 0;
        for (int i = 0; i < single.size() && result == Api.SUCCESS; i++) {
            Call call = single.get(i);
            result = backend.translator.issue(call, readsCopy(call) ? scratch.get(copies++) : call.in(), comm, stream);
        }
        for (int i = 0; i < buckets.size() && result == Api.SUCCESS; i++) {
            result = buckets.get(i).issue(scratch.get(copies++), comm, stream);
        }
        return result;
    }

    @Override
    public Progress advance() {
        // The kernels of a stopped communicator end too, with nothing done.
        if (followed && !(requireNonNull(event).isDone() && communicator.isRunning())) {
            return Progress.STALLED;
        }
        retained = null;
        backend.recycle(this);
        return Progress.DONE;
    }

    private void freeScratch() {
        while (!scratch.isEmpty()) {
            scratch.removeLast().close();
        }
    }

    @Override
    public boolean isEnqueued() {
        return true;
    }

    void close() {
        if (event != null) {
            event.close();
        }
    }
}
