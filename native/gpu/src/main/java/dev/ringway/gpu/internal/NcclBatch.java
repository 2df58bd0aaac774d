package dev.ringway.gpu.internal;

import static java.util.Objects.requireNonNull;

import dev.ringway.Buffer;
import dev.ringway.gpu.GpuBuffer;
import dev.ringway.gpu.GpuEvent;
import dev.ringway.gpu.GpuStream;
import dev.ringway.internal.spi.InternalCall;
import dev.ringway.internal.spi.StreamWork;
import dev.ringway.spi.Call;
import dev.ringway.spi.Operation;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A batch of calls from their issue until the GPU has run them. A communicator that does not block launches its kernels
 * from a thread of its own, so whatever must follow them on the stream waits until it is ready again. Instances are
 * reused. Owned by the driving thread.
 */
final class NcclBatch implements StreamWork {
    private final NcclBackend backend;
    private final Communicator communicator;
    private final int size;
    private final List<GpuBuffer> scratch = new ArrayList<>();

    private List<Call> calls = List.of();
    private @Nullable GpuStream stream;
    private @Nullable GpuEvent event;
    private boolean followed;
    private boolean ready;
    private boolean enqueued;

    @SuppressWarnings("unused") // Keeps memory alive that the library reads.
    private @Nullable Object retained;

    NcclBatch(NcclBackend backend) {
        this.backend = backend;
        this.communicator = backend.communicator;
        this.size = communicator.context.size();
    }

    /**
     * Issues the calls.
     *
     * @param follow whether the batch is complete only once they have run, or as soon as they are on the stream
     */
    NcclBatch begin(List<Call> batch, GpuStream target, boolean follow) {
        calls = batch;
        stream = target;
        followed = follow;
        enqueued = false;
        boolean grouped = batch.size() > 1;
        for (int i = 0; i < batch.size(); i++) {
            prepare(batch.get(i), target);
            grouped |= CallTranslator.needsGroup(batch.get(i));
        }
        // Nothing from here on blocks, so a virtual thread stays on the carrier that has the device and the group.
        long comm = communicator.enter();
        try {
            int result = grouped ? issueAsGroup(comm, target.handle()) : issue(comm, target.handle());
            communicator.note(result, batch.size() == 1 ? batch.getFirst() : batch);
            ready = result == Api.SUCCESS && !communicator.hasError();
        } finally {
            communicator.leave();
        }
        retained = backend.translator.takeRetained();
        return this;
    }

    private void prepare(Call call, GpuStream target) {
        uses(call.in(), target);
        uses(call.out(), target);
        uses(InternalCall.of(call).bias(), target);
        if (readsCopy(call)) {
            Buffer in = requireNonNull(call.in());
            scratch.add(target.allocate(in.type(), in.count()));
            target.copy(in, scratch.getLast());
        }
        if (CallTranslator.isMadeOfMessages(call)) {
            backend.translator.copyOwnBlock(call, target);
        }
        if (needsKernel(call)) {
            backend.bias.prepare(call.type());
        }
    }

    private static void uses(@Nullable Buffer buffer, GpuStream target) {
        if (buffer != null) {
            target.uses(buffer);
        }
    }

    /** The library cannot exchange blocks in place. */
    private static boolean readsCopy(Call call) {
        return call.operation() == Operation.ALL_TO_ALL && call.isInPlace();
    }

    private boolean needsKernel(Call call) {
        return InternalCall.of(call).bias() != null && !CallTranslator.hasNativeBias(call, size);
    }

    private int issueAsGroup(long comm, long streamHandle) {
        int result = Api.group(true);
        try {
            result = CallTranslator.firstOf(result, issue(comm, streamHandle));
        } finally {
            result = CallTranslator.firstOf(result, Api.group(false));
        }
        return result;
    }

    private int issue(long comm, long streamHandle) {
        int result = Api.SUCCESS;
        int copies = 0;
        for (int i = 0; i < calls.size() && result == Api.SUCCESS; i++) {
            Call call = calls.get(i);
            result = backend.translator.issue(
                    call, readsCopy(call) ? scratch.get(copies++) : call.in(), comm, streamHandle);
        }
        return result;
    }

    @Override
    public Progress advance() {
        if (enqueued) {
            // The kernels of an aborted communicator end too, with nothing done.
            return requireNonNull(event).isDone() && communicator.isHealthy() ? complete() : Progress.STALLED;
        }
        if (!ready && !communicator.isReady()) {
            return Progress.STALLED;
        }
        GpuStream target = requireNonNull(stream);
        for (int i = 0; i < calls.size(); i++) {
            if (needsKernel(calls.get(i))) {
                backend.bias.launch(calls.get(i), target);
            }
        }
        freeScratch();
        enqueued = true;
        if (!followed) {
            return complete();
        }
        if (event == null) {
            event = communicator.device.newEvent();
        }
        event.record(target);
        return Progress.MOVED;
    }

    private Progress complete() {
        calls = List.of();
        stream = null;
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
        return enqueued;
    }

    void close() {
        try (GpuEvent _ = event) {
            freeScratch();
        }
    }
}
