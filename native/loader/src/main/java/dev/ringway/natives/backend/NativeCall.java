package dev.ringway.natives.backend;

import static java.util.Objects.requireNonNull;

import dev.ringway.internal.memory.HostBuffer;
import dev.ringway.internal.spi.ReductionFinisher;
import dev.ringway.spi.Accelerator;
import dev.ringway.spi.Call;
import dev.ringway.spi.DeviceStream;
import dev.ringway.spi.Operation;
import dev.ringway.spi.Work;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs one call in a library. It copies the input if needed, posts the operation, copies the output, and finishes the
 * reduction on the host. A buffer that is not cut into blocks goes in pieces, so that any count works. Instances are
 * pooled, and owned by the driving thread.
 */
final class NativeCall implements Work {
    static final long PIECE_BYTES = 1 << 30;

    /**
     * From this size on, the ranks check whether they all work in place. That costs a few percent, and copying the
     * input costs a third.
     */
    private static final long VOTE_BYTES = 512 << 10;

    /**
     * Returning to the driver's loop takes longer than a test, and the library makes no progress meanwhile, so each
     * poll tests several times.
     */
    private static final int TESTS_PER_POLL = 16;

    private final NativeBackend backend;
    private final Communicator communicator;
    private final Operands operands;
    private final NativeArguments posted;
    private final PollPacer pacer = new PollPacer();

    private @Nullable Call call;
    private boolean free = true;
    private long request = Communicator.ENDED;
    private boolean voting;
    private boolean inPlace;
    private long next;
    private long left;

    NativeCall(NativeBackend backend) {
        this.backend = backend;
        this.communicator = backend.communicator;
        this.operands = new Operands(backend.rank, backend.capabilities.maxElements());
        this.posted = operands.posted;
    }

    /** Starts a call, which is one piece if it is to go on a stream. */
    void start(Call started, @Nullable DeviceStream stream) {
        free = false;
        Operation operation = started.operation();
        call = started;
        operands.describe(started, communicator.copiesUnchecked() && backend.startsUnchecked(started));
        posted.stream = stream;
        boolean mixes = backend.capabilities.mixesPlacement() && posted.device == null;
        next = 0;
        left = operation.cutsInput() || operation.cutsOutput() ? 0 : started.count();
        // Libraries differ on what a reduce-scatter or an all-to-all in place means, if they have one.
        inPlace = started.isInPlace() && (operation.isRooted() || (mixes && !operation.cutsInput()));
        voting = !mixes
                && stream == null
                && operation == Operation.ALL_REDUCE
                && left * posted.type.byteSize() >= VOTE_BYTES;
        if (voting) {
            pacer.start(0);
            request = backend.integerSum.post(communicator, started.isInPlace() ? 1 : 0);
        } else {
            post(started);
        }
    }

    private void post(Call current) {
        int width = posted.type.byteSize();
        if (left == 0) {
            operands.bindBlocks(current, inPlace);
            pacer.start(Math.max(current.count(), posted.count) * width * backend.size);
        } else {
            long count = left * width <= PIECE_BYTES ? left : PIECE_BYTES / width;
            operands.bindPiece(current, next, count, inPlace);
            pacer.start(count * width);
            next += count;
            left -= count;
        }
        operands.load(current);
        if (posted.device != null) {
            enter(posted.device);
        }
        request = communicator.post(posted);
    }

    private void enter(Accelerator device) {
        if (operands.in.isCopiedOnDevice()) {
            copyOn(device, operands.in, true);
        }
        device.makeCurrent();
    }

    private void copyOn(Accelerator device, Operand operand, boolean inwards) {
        DeviceStream stream = posted.stream != null ? posted.stream : backend.streamOn(device);
        operand.copy(stream, inwards);
        if (posted.stream == null) {
            stream.synchronize();
        }
    }

    @Override
    public Progress advance() {
        Call current = requireNonNull(call);
        try {
            if (isDangling()) {
                throw new IllegalStateException("a buffer was closed while its call was in progress");
            }
            if (!hasEnded()) {
                return pacer.next();
            }
            if (voting) {
                voting = false;
                inPlace = backend.integerSum.result() == backend.size;
            } else if (posted.device != null && operands.out.isCopiedOnDevice()) {
                copyOn(posted.device, operands.out, false);
            } else {
                operands.store();
            }
            if (left > 0) {
                post(current);
                return Progress.MOVED;
            }
        } catch (LibraryException e) {
            throw e.blaming(backend.rank);
        }
        if (ReductionFinisher.isNeeded(current) && current.out() instanceof HostBuffer result) {
            backend.finisher.finish(current, current.type(), result, 0, result.byteSize());
        }
        operands.release();
        free = true;
        backend.ended(this);
        return Progress.DONE;
    }

    /** Polls the library, and returns whether it has finished with the memory. */
    boolean hasEnded() {
        if (request == Communicator.ENDED) {
            return true;
        }
        if (posted.device != null) {
            posted.device.makeCurrent();
        }
        for (int test = 0; test < TESTS_PER_POLL; test++) {
            if (communicator.test(request)) {
                request = Communicator.ENDED;
                return true;
            }
        }
        return false;
    }

    boolean isOutstanding() {
        return request != Communicator.ENDED;
    }

    boolean isDangling() {
        return !free && operands.isDangling();
    }

    boolean isExposed() {
        return operands.isExposed();
    }

    @Override
    public List<Integer> awaited() {
        return posted.operation.isCollective() ? List.of() : List.of(posted.peer);
    }

    void free() {
        operands.free();
    }
}
