package dev.ringway.natives.backend;

import static java.util.Objects.requireNonNull;

import dev.ringway.Blocks;
import dev.ringway.Buffer;
import dev.ringway.ReduceOp;
import dev.ringway.spi.Call;
import dev.ringway.spi.DeviceBuffer;
import dev.ringway.spi.Operation;
import org.jspecify.annotations.Nullable;

/**
 * Turns a call into {@link NativeArguments}, and decides which buffers need a copy. It is reused for each call, and
 * owned by its {@link NativeCall}.
 */
final class Operands {
    final NativeArguments posted = new NativeArguments();
    final Operand in = new Operand();
    final Operand out = new Operand();

    private final int rank;
    private final long maxElements;
    private boolean copied;

    Operands(int rank, long maxElements) {
        this.rank = rank;
        this.maxElements = maxElements;
    }

    /**
     * Sets the arguments that are the same for all pieces of a call.
     *
     * @param onCopies whether the library is to see none of the caller's memory
     */
    void describe(Call call, boolean onCopies) {
        copied = onCopies;
        Buffer any = call.in() != null ? call.in() : call.out();
        ReduceOp op = call.op();
        posted.operation = call.operation();
        posted.type = call.type();
        posted.device = any instanceof DeviceBuffer onDevice ? onDevice.device() : null;
        posted.kind =
                op == null ? ReduceOp.Kind.SUM : NativeArguments.kindFor(op.kind(), posted.type, posted.device != null);
        posted.peer = call.peer();
        posted.tag = call.tag() % NativeArguments.TAGS;
        posted.uneven = call.isUneven();
    }

    /** Binds one piece of a call whose buffers are not cut into blocks. */
    void bindPiece(Call call, long first, long count, boolean inPlace) {
        Buffer input = call.in();
        Buffer output = call.out();
        if (output == null) {
            out.bindNothing();
        } else {
            out.bind(output, null, first, count, copied);
        }
        if (input == null || inPlace) {
            in.bindNothing();
        } else {
            in.bind(input, null, first, count, copied || call.isInPlace());
        }

        posted.in = inPlace ? out.address : in.address;
        posted.out = out.address;
        posted.count = count;
        posted.inPlace = inPlace;
    }

    void bindBlocks(Call call, boolean mayBeInPlace) {
        Operation operation = posted.operation;
        Buffer input = call.in();
        Buffer output = call.out();
        // Libraries take no offsets for a reduce-scatter, and UCC picks its allgather by whether this rank's have gaps.
        boolean inGaps = operation == Operation.REDUCE_SCATTER && hasGaps(call.inBlocks());
        boolean outGaps = operation == Operation.ALL_GATHER && hasGaps(call.outBlocks());
        boolean inPlace = mayBeInPlace && !outGaps;
        boolean overlaps = call.isInPlace() && !inPlace && !inGaps && !outGaps;
        // The output of a reduce-scatter is the smaller one to copy, but on a stream nothing can follow the call.
        boolean sparesInput = operation == Operation.REDUCE_SCATTER && posted.stream == null;
        if (input == null || (inPlace && operation.cutsOutput())) {
            in.bindNothing();
        } else {
            bindWhole(in, input, call.inBlocks(), (overlaps && !sparesInput) || inGaps);
        }
        if (output == null || (inPlace && operation.cutsInput())) {
            out.bindNothing();
        } else {
            bindWhole(out, output, call.outBlocks(), (overlaps && sparesInput) || outGaps);
        }
        Buffer uncut = operation.cutsInput() ? output : input;
        posted.count = posted.uneven ? requireNonNull(uncut).count() : call.count();
        posted.in = in.address;
        posted.out = out.address;
        posted.inBlocks = in.layout;
        posted.outBlocks = out.layout;
        posted.inPlace = inPlace;
        if (inPlace && operation.cutsOutput()) {

            posted.in = out.address + ownOffset(out.layout) * posted.type.byteSize();
        } else if (inPlace) {
            posted.out = in.address + ownOffset(in.layout) * posted.type.byteSize();
        }
    }

    /** Fills the copies on the host, if there are any, with what the library is to read. */
    void load(Call call) {
        Operation operation = posted.operation;
        if (operation.cutsInput() || operation.cutsOutput()) {
            in.load();
            if (posted.inPlace && operation.cutsOutput()) {
                out.load(requireNonNull(call.in()), ownOffset(out.layout));
            }
        } else {
            (posted.inPlace || isBroadcastRoot() ? out : in).load();
        }
    }

    private void bindWhole(Operand operand, Buffer buffer, @Nullable Blocks blocks, boolean apart) {
        boolean outOfReach = blocks != null && blocks.extent() > maxElements;
        if (posted.device != null && (outOfReach || (blocks == null && buffer.count() > maxElements))) {
            throw new LibraryException(
                    "the uneven blocks of a " + posted.operation.methodName() + " on a GPU reach past element "
                            + maxElements + ", which is as far as the library counts; make several calls");
        }
        operand.bind(buffer, blocks, 0, buffer.count(), copied || apart || outOfReach);
    }

    private static boolean hasGaps(@Nullable Blocks blocks) {
        return blocks != null && !blocks.equals(Operand.packed(blocks));
    }

    private long ownOffset(@Nullable Blocks blocks) {
        return blocks == null ? rank * posted.count : blocks.offset(rank);
    }

    private boolean isBroadcastRoot() {
        return posted.operation == Operation.BROADCAST && posted.peer == rank;
    }

    /** Brings the result to the caller's buffer, if it is not there. */
    void store() {
        if (!isBroadcastRoot()) {
            out.store();
        }
    }

    boolean isExposed() {
        return in.isExposed() || out.isExposed();
    }

    boolean isDangling() {
        return in.isDangling() || out.isDangling();
    }

    void release() {
        in.release();
        out.release();
    }

    void free() {
        in.free();
        out.free();
    }
}
