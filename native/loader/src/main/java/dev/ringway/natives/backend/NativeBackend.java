package dev.ringway.natives.backend;

import dev.ringway.internal.memory.HostBuffer;
import dev.ringway.internal.spi.ReductionFinisher;
import dev.ringway.internal.spi.StreamBackend;
import dev.ringway.internal.support.Backoff;
import dev.ringway.internal.support.Log;
import dev.ringway.internal.support.Variables;
import dev.ringway.spi.Accelerator;
import dev.ringway.spi.Backend;
import dev.ringway.spi.BackendContext;
import dev.ringway.spi.Call;
import dev.ringway.spi.DeviceStream;
import dev.ringway.spi.Operation;
import dev.ringway.spi.Work;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** A back end over a {@link Communicator}. Owned by the driving thread. */
public final class NativeBackend implements StreamBackend {
    /** How long the requests of a failed group get to end. Neither UCC nor MPI can cancel a collective. */
    private static final Duration DRAIN = Duration.ofMillis(500);

    /**
     * The driver polls constantly while it waits for a short message, which the library has no part in. So only some
     * polls reach the library.
     */
    private static final int POLLS_PER_PROGRESS = 16;

    /** Calls that never ended. Holding them keeps the garbage collector from freeing memory that a library may use. */
    private static final Queue<NativeCall> ABANDONED = new ConcurrentLinkedQueue<>();

    final Communicator communicator;
    final Capabilities capabilities;
    final int rank;
    final int size;
    final IntegerSum integerSum = new IntegerSum();
    final ReductionFinisher finisher;

    private final CallSelector selector;

    /** These are owned by the group's caller. */
    private final Set<Operation> seenOperations = EnumSet.noneOf(Operation.class);

    private final List<NativeCall> nativeCalls = new ArrayList<>();

    private final ArrayDeque<NativeCall> idle = new ArrayDeque<>();
    private @Nullable DeviceStream stream;
    private @Nullable StreamBatch lastBatch;
    private int polls;
    private Communicator.Ending ending = Communicator.Ending.CLEAN;

    private NativeBackend(Communicator communicator, CallSelector selector, int rank) {
        this.communicator = communicator;
        this.selector = selector;
        this.capabilities = selector.capabilities();
        this.rank = rank;
        this.size = selector.size();
        this.finisher = new ReductionFinisher(rank, size);
    }

    /**
     * Takes over a communicator, once it has passed a health check. Every rank calls this.
     *
     * @param direct whether this rank's library takes device addresses, which is used only if every rank's does
     * @param ordered the collectives that it is to put on a stream
     */
    public static Backend open(
            Communicator communicator,
            Capabilities capabilities,
            BackendContext context,
            boolean direct,
            Set<Operation> ordered) {
        try {
            boolean reproducible =
                    new Variables(context.settings()).parse("RINGWAY_REPRODUCIBLE", "false", Variables::flag);
            CallSelector selector = new CallSelector(
                    capabilities, context.size(), reproducible, holdsEverywhere(context, direct), ordered);
            NativeBackend backend = new NativeBackend(communicator, selector, context.rank());
            backend.checkHealth(context);
            return backend;
        } catch (RuntimeException e) {
            communicator.close(Communicator.Ending.ABANDONED);
            throw e;
        }
    }

    /** Makes a trial allreduce, so that a broken network is reported at once, with the library's name. */
    private void checkHealth(BackendContext context) {
        long request = integerSum.post(communicator, rank + 1);
        TimedSteps.poll(
                "the trial allreduce at the start",
                context,
                () -> request == Communicator.ENDED || communicator.test(request));
        long expected = size * (size + 1L) / 2;
        if (integerSum.result() != expected) {
            throw new LibraryException(
                    "the trial allreduce at the start gave " + integerSum.result() + ", not " + expected);
        }
    }

    /** Returns whether something is true on all ranks, while a back end is being opened. Every rank calls this. */
    public static boolean holdsEverywhere(BackendContext context, boolean here) {
        return context.allGather(new byte[here ? 0 : 1]).stream().allMatch(vote -> vote.length == 0);
    }

    @Override
    public boolean supports(Call call) {
        return selector.supports(call);
    }

    @Override
    public boolean startsUnchecked(Call call) {
        return call.count() * call.type().byteSize() <= communicator.uncheckedBytes()
                && call.in() instanceof HostBuffer;
    }

    @Override
    public boolean supportsOnDevice(Call call) {
        return selector.supportsOnDevice(call);
    }

    /**
     * The first call of each kind runs on the host, because UCX's first use of a GPU cannot finish while a kernel holds
     * the stream.
     */
    @Override
    public boolean enqueues(Call call) {
        return selector.enqueues(call) && !seenOperations.add(call.operation());
    }

    @Override
    public StreamBackend.Batch enqueue(List<Call> calls, DeviceStream target) {
        if (target.isCapturing()) {
            throw new LibraryException(
                            "a call that the host has to drive cannot be captured in a graph; use RINGWAY_BACKEND=nccl")
                    .blaming(rank);
        }
        lastBatch = new StreamBatch(this, calls, target, lastBatch);
        return lastBatch;
    }

    @Override
    public Work start(Call call) {
        return start(call, null);
    }

    Work start(Call call, @Nullable DeviceStream target) {
        NativeCall nativeCall = idle.poll();
        if (nativeCall == null) {
            nativeCall = new NativeCall(this);
            nativeCalls.add(nativeCall);
        }
        try {
            nativeCall.start(call, target);
        } catch (LibraryException e) {
            throw e.blaming(rank);
        }
        return nativeCall;
    }

    /** A library may have told this rank that its part is done while it still holds what another rank waits for. */
    @Override
    public boolean poll() {
        if (++polls % POLLS_PER_PROGRESS == 0 && ending == Communicator.Ending.CLEAN) {
            try {
                communicator.progress();
            } catch (LibraryException e) {
                throw e.blaming(rank);
            }
        }
        return false;
    }

    void ended(NativeCall nativeCall) {
        idle.push(nativeCall);
    }

    /** Returns a stream for copies on the group's GPU. */
    DeviceStream streamOn(Accelerator device) {
        if (stream == null) {
            stream = device.newStream();
        }
        return stream;
    }

    @Override
    public void abort() {
        drain();
        List<NativeCall> stuck =
                nativeCalls.stream().filter(NativeCall::isOutstanding).toList();
        nativeCalls.removeAll(stuck);
        ABANDONED.addAll(stuck);
        ending = stuck.isEmpty()
                ? Communicator.Ending.FAILED
                : stuck.stream().anyMatch(NativeCall::isExposed)
                        ? Communicator.Ending.EXPOSED
                        : Communicator.Ending.ABANDONED;
        communicator.failed(ending);
    }

    private void drain() {
        try {
            // Every request is polled in each turn, because one may depend on the progress of another.
            Backoff.await(
                    DRAIN,
                    () -> nativeCalls.stream().anyMatch(NativeCall::isDangling)
                            || nativeCalls.stream()
                                            .filter(nativeCall -> !nativeCall.hasEnded())
                                            .count()
                                    == 0);
        } catch (RuntimeException e) {
            Log.debug("rank " + rank + " gives up its requests", e);
        }
    }

    @Override
    public void close() {
        try (DeviceStream _ = stream) {
            communicator.close(ending);
            if (!ending.leavesRequests()) {
                nativeCalls.forEach(NativeCall::free);
                integerSum.free();
            }
        }
    }
}
