package dev.ringway.natives.backend;

import dev.ringway.internal.backend.InnerCall;
import dev.ringway.internal.backend.StreamBackend;
import dev.ringway.internal.backend.StreamWork;
import dev.ringway.internal.kernel.Identity;
import dev.ringway.internal.kernel.Scaler;
import dev.ringway.internal.launch.Variables;
import dev.ringway.internal.memory.HostBuffer;
import dev.ringway.internal.net.Deadline;
import dev.ringway.internal.text.Log;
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

/** A back end over a {@link Communicator}. Owned by whoever drives the group. */
public final class NativeBackend implements StreamBackend {
    /** How long the requests of a failed group get to end. Neither UCC nor MPI can cancel a collective. */
    private static final Duration DRAIN = Duration.ofMillis(500);

    /** The group polls in each turn of waiting for a short message, which the library has no part in. */
    private static final int POLLS_PER_NUDGE = 16;

    /** Calls that never ended. Holding them keeps the garbage collector from freeing memory that a library may use. */
    private static final Queue<Passage> ABANDONED = new ConcurrentLinkedQueue<>();

    final Communicator communicator;
    final Repertoire repertoire;
    final int rank;
    final int size;
    final Tally tally = new Tally();
    final Scaler scaler = new Scaler();
    final Identity identity = new Identity();

    private final Selection selection;

    /** Owned by the group's caller. */
    private final Set<Operation> rehearsed = EnumSet.noneOf(Operation.class);

    private final List<Passage> passages = new ArrayList<>();
    /** Takes each call that finds it free, and so remembers a repeated collective. The others are pooled. */
    private final Passage usual;

    private final ArrayDeque<Passage> idle = new ArrayDeque<>();
    private @Nullable DeviceStream stream;
    private @Nullable StreamBatch lastBatch;
    private int polls;
    private Communicator.Ending ending = Communicator.Ending.CLEAN;

    private NativeBackend(Communicator communicator, Selection selection, int rank) {
        this.communicator = communicator;
        this.selection = selection;
        this.repertoire = selection.repertoire();
        this.rank = rank;
        this.size = selection.size();
        this.usual = new Passage(this);
        passages.add(usual);
    }

    /**
     * Takes over a communicator, once it has passed a health check. Every rank calls this.
     *
     * @param direct whether this rank's library takes device addresses, which is used only if every rank's does
     * @param ordered the collectives that it is to put on a stream
     */
    public static Backend open(
            Communicator communicator,
            Repertoire repertoire,
            BackendContext context,
            boolean direct,
            Set<Operation> ordered) {
        try {
            boolean reproducible =
                    new Variables(context.settings()).parse("RINGWAY_REPRODUCIBLE", "false", Variables::flag);
            Selection selection =
                    new Selection(repertoire, context.size(), reproducible, holdsEverywhere(context, direct), ordered);
            NativeBackend backend = new NativeBackend(communicator, selection, context.rank());
            backend.checkHealth(context);
            return backend;
        } catch (RuntimeException e) {
            communicator.close(Communicator.Ending.ABANDONED);
            throw e;
        }
    }

    /** Makes a trial sum, so that a network that does not work shows at once, and by name. */
    private void checkHealth(BackendContext context) {
        long request = tally.post(communicator, rank + 1);
        Errands.poll(
                "the trial allreduce at the start",
                context,
                () -> request == Communicator.ENDED || communicator.test(request));
        long expected = size * (size + 1L) / 2;
        if (tally.result() != expected) {
            throw new LibraryException("the trial allreduce at the start gave " + tally.result() + ", not " + expected);
        }
    }

    /** Returns whether something is true on all ranks, while a back end is being opened. Every rank calls this. */
    public static boolean holdsEverywhere(BackendContext context, boolean here) {
        return context.allGather(new byte[here ? 0 : 1]).stream().allMatch(vote -> vote.length == 0);
    }

    @Override
    public boolean supports(Call call) {
        return selection.supports(call);
    }

    @Override
    public boolean startsUnchecked(Call call) {
        return call.count() * call.type().byteSize() <= communicator.uncheckedBytes()
                && call.in() instanceof HostBuffer;
    }

    @Override
    public boolean supportsOnDevice(Call call) {
        return selection.supportsOnDevice(call);
    }

    /** The first of each kind is waited for: UCX's first use of a GPU does not end while a kernel holds the stream. */
    @Override
    public boolean enqueues(Call call) {
        return selection.enqueues(call) && !rehearsed.add(call.operation());
    }

    @Override
    public StreamWork enqueue(List<Call> calls, DeviceStream target) {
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
        Passage passage = usual.isFree() ? usual : idle.poll();
        if (passage == null) {
            passage = new Passage(this);
            passages.add(passage);
        }
        try {
            passage.start(InnerCall.of(call), target);
        } catch (LibraryException e) {
            throw e.blaming(rank);
        }
        return passage;
    }

    /** A library may have told this rank that its part is done while it still holds what another rank waits for. */
    @Override
    public boolean poll() {
        if (++polls % POLLS_PER_NUDGE == 0 && ending == Communicator.Ending.CLEAN) {
            try {
                communicator.nudge();
            } catch (LibraryException e) {
                throw e.blaming(rank);
            }
        }
        return false;
    }

    void ended(Passage passage) {
        if (!passage.equals(usual)) {
            idle.push(passage);
        }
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
        List<Passage> stuck = passages.stream().filter(Passage::isOutstanding).toList();
        passages.removeAll(stuck);
        ABANDONED.addAll(stuck);
        ending = stuck.isEmpty()
                ? Communicator.Ending.FAILED
                : stuck.stream().anyMatch(Passage::isExposed)
                        ? Communicator.Ending.EXPOSED
                        : Communicator.Ending.ABANDONED;
        communicator.failed(ending);
    }

    // The other ranks' requests may need this CPU to end.
    @SuppressWarnings("ThreadPriorityCheck")
    private void drain() {
        Deadline deadline = Deadline.after(DRAIN);
        try {
            while (passages.stream().noneMatch(Passage::isDangling)
                    && passages.stream().filter(passage -> !passage.hasEnded()).count() > 0
                    && !deadline.hasPassed()) {
                Thread.yield();
            }
        } catch (RuntimeException e) {
            Log.debug("rank " + rank + " gives up its requests", e);
        }
    }

    @Override
    public void close() {
        try (DeviceStream _ = stream) {
            communicator.close(ending);
            if (!ending.leavesRequests()) {
                passages.forEach(Passage::free);
                tally.free();
            }
        }
    }
}
