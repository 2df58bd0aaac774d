package dev.ringway.natives.backend;

import static java.util.Objects.requireNonNull;

import dev.ringway.ReduceOp;
import dev.ringway.internal.backend.InnerCall;
import dev.ringway.internal.backend.LastCall;
import dev.ringway.internal.memory.HostBuffer;
import dev.ringway.spi.Accelerator;
import dev.ringway.spi.Call;
import dev.ringway.spi.DeviceStream;
import dev.ringway.spi.Operation;
import dev.ringway.spi.Work;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One call on its way through a library: the copy in, the posts, the copy out, and what is left for the host to do. A
 * buffer that is not cut into blocks goes in pieces, so that any count works. Pooled, and owned by its back end.
 */
final class Passage implements Work {
    static final long PIECE_BYTES = 1 << 30;

    /** From here on, asking whether all ranks work in place costs a few percent, where copying the input costs a third. */
    private static final long VOTE_BYTES = 512 << 10;

    /** A test takes less time than the way back to the group's loop, during which the library stands still. */
    private static final int TESTS_PER_POLL = 16;

    private final NativeBackend backend;
    private final Communicator communicator;
    private final Operands operands;
    private final Posting posting;
    private final Pace pace = new Pace();

    private final LastCall last = new LastCall();

    private @Nullable Call call;
    private boolean free = true;
    private long request = Communicator.ENDED;
    private boolean voting;
    private boolean inPlace;
    private long next;
    private long left;

    Passage(NativeBackend backend) {
        this.backend = backend;
        this.communicator = backend.communicator;
        this.operands = new Operands(backend.rank, backend.repertoire.mostElements());
        this.posting = operands.posting;
    }

    boolean isFree() {
        return free;
    }

    /** Starts a call, which is one piece if it is to go on a stream. */
    void start(InnerCall started, @Nullable DeviceStream stream) {
        free = false;
        posting.unchanged = last.isRepeatedBy(started);
        if (posting.unchanged) {
            pace.restart();
            operands.load(started);
            request = communicator.post(posting);
        } else {
            prepare(started, stream);
        }
    }

    private void prepare(Call started, @Nullable DeviceStream stream) {
        Operation operation = started.operation();
        call = started;
        operands.describe(started, communicator.copiesUnchecked() && backend.startsUnchecked(started));
        posting.stream = stream;
        boolean mixes = backend.repertoire.mixesPlacement() && posting.device == null;
        next = 0;
        left = operation.cutsInput() || operation.cutsOutput() ? 0 : started.count();
        // Libraries differ on what a reduce-scatter or an all-to-all in place means, if they have one.
        inPlace = started.isInPlace() && (operation.isRooted() || (mixes && !operation.cutsInput()));
        voting = !mixes
                && stream == null
                && operation == Operation.ALL_REDUCE
                && left * posting.type.byteSize() >= VOTE_BYTES;
        if (voting) {
            pace.start(0);
            request = backend.tally.post(communicator, started.isInPlace() ? 1 : 0);
        } else {
            post(started);
        }
    }

    private void post(Call current) {
        int width = posting.type.byteSize();
        if (left == 0) {
            operands.bindBlocks(current, inPlace);
            pace.start(Math.max(current.count(), posting.count) * width * backend.size);
        } else {
            long count = left * width <= PIECE_BYTES ? left : PIECE_BYTES / width;
            operands.bindPiece(current, next, count, inPlace);
            pace.start(count * width);
            next += count;
            left -= count;
        }
        operands.load(current);
        if (posting.device != null) {
            enter(posting.device);
        }
        request = communicator.post(posting);
    }

    private void enter(Accelerator device) {
        if (operands.in.isCopiedOnDevice()) {
            copyOn(device, operands.in, true);
        }
        device.makeCurrent();
    }

    private void copyOn(Accelerator device, Operand operand, boolean inwards) {
        DeviceStream stream = posting.stream != null ? posting.stream : backend.streamOn(device);
        operand.copy(stream, inwards);
        if (posting.stream == null) {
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
                return pace.next();
            }
            if (voting) {
                voting = false;
                inPlace = backend.tally.result() == backend.size;
            } else if (posting.device != null && operands.out.isCopiedOnDevice()) {
                copyOn(posting.device, operands.out, false);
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
        complete(current);
        if (!last.mayRepeat()) {
            operands.release();
        }
        free = true;
        backend.ended(this);
        return Progress.DONE;
    }

    /** Polls the library, and returns whether it has let go of the memory. */
    boolean hasEnded() {
        if (request == Communicator.ENDED) {
            return true;
        }
        if (posting.device != null) {
            posting.device.makeCurrent();
        }
        for (int test = 0; test < TESTS_PER_POLL; test++) {
            if (communicator.test(request)) {
                request = Communicator.ENDED;
                return true;
            }
        }
        return false;
    }

    private void complete(Call current) {
        ReduceOp op = current.op();
        if (op == null
                || (op.kind() != ReduceOp.Kind.AVERAGE && posting.operation != Operation.EXCLUSIVE_SCAN)
                || !(current.out() instanceof HostBuffer result)) {
            return;
        }
        int terms = switch (posting.operation) {
            case SCAN -> backend.rank + 1;
            case EXCLUSIVE_SCAN -> backend.rank;
            default -> backend.size;
        };
        if (terms == 0) {
            backend.identity.fill(op.kind(), result, 0, result.byteSize());
        } else if (op.kind() == ReduceOp.Kind.AVERAGE) {
            backend.scaler.divide(posting.type, result, 0, result.byteSize(), terms);
        }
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
        return posting.operation.isCollective() ? List.of() : List.of(posting.peer);
    }

    void free() {
        operands.free();
    }
}
