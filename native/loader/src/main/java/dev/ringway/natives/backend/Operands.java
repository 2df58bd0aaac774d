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
 * Turns a call into what a library can be posted, deciding what needs a copy. Reused
 * from call to call, and owned by its {@link Passage}.
 */
final class Operands {
    final Posting posting = new Posting();
    final Operand in = new Operand();
    final Operand out = new Operand();

    private final int rank;
    private final long mostElements;
    private boolean copied;

    Operands(int rank, long mostElements) {
        this.rank = rank;
        this.mostElements = mostElements;
    }

    /**
     * Takes what is the same for all pieces of a call.
     *
     * @param onCopies whether the library is to see none of the caller's memory
     */
    void describe(Call call, boolean onCopies) {
        copied = onCopies;
        Buffer any = call.in() != null ? call.in() : call.out();
        ReduceOp op = call.op();
        posting.operation = call.operation();
        posting.type = call.type();
        posting.device = any instanceof DeviceBuffer onDevice ? onDevice.device() : null;
        posting.kind =
                op == null ? ReduceOp.Kind.SUM : Posting.kindFor(op.kind(), posting.type, posting.device != null);
        posting.peer = call.peer();
        posting.tag = call.tag() % Posting.TAGS;
        posting.uneven = call.isUneven();
    }

    /** Takes some elements of a call whose buffers are not cut into blocks. */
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

        posting.in = inPlace ? out.address : in.address;
        posting.out = out.address;
        posting.count = count;
        posting.inPlace = inPlace;
    }

    void bindBlocks(Call call, boolean mayBeInPlace) {
        Operation operation = posting.operation;
        Buffer input = call.in();
        Buffer output = call.out();
        // Libraries take no offsets for a reduce-scatter, and UCC picks its allgather by whether this rank's have gaps.
        boolean inGaps = operation == Operation.REDUCE_SCATTER && hasGaps(call.inBlocks());
        boolean outGaps = operation == Operation.ALL_GATHER && hasGaps(call.outBlocks());
        boolean inPlace = mayBeInPlace && !outGaps;
        boolean overlaps = call.isInPlace() && !inPlace && !inGaps && !outGaps;
        // The output of a reduce-scatter is the smaller one to copy, but on a stream nothing can follow the call.
        boolean sparesInput = operation == Operation.REDUCE_SCATTER && posting.stream == null;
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
        posting.count = posting.uneven ? requireNonNull(uncut).count() : call.count();
        posting.in = in.address;
        posting.out = out.address;
        posting.inBlocks = in.layout;
        posting.outBlocks = out.layout;
        posting.inPlace = inPlace;
        if (inPlace && operation.cutsOutput()) {

            posting.in = out.address + ownOffset(out.layout) * posting.type.byteSize();
        } else if (inPlace) {
            posting.out = in.address + ownOffset(in.layout) * posting.type.byteSize();
        }
    }

    /** Fills the copies on the host, if there are any, with what the library is to read. */
    void load(Call call) {
        Operation operation = posting.operation;
        if (operation.cutsInput() || operation.cutsOutput()) {
            in.load();
            if (posting.inPlace && operation.cutsOutput()) {
                out.load(requireNonNull(call.in()), ownOffset(out.layout));
            }
        } else {
            (posting.inPlace || isBroadcastRoot() ? out : in).load();
        }
    }

    private void bindWhole(Operand operand, Buffer buffer, @Nullable Blocks blocks, boolean apart) {
        boolean outOfReach = blocks != null && blocks.extent() > mostElements;
        if (posting.device != null && (outOfReach || (blocks == null && buffer.count() > mostElements))) {
            throw new LibraryException(
                    "the uneven blocks of a " + posting.operation.methodName() + " on a GPU reach past element "
                            + mostElements + ", which is as far as the library counts; make several calls");
        }
        operand.bind(buffer, blocks, 0, buffer.count(), copied || apart || outOfReach);
    }

    private static boolean hasGaps(@Nullable Blocks blocks) {
        return blocks != null && !blocks.equals(Operand.packed(blocks));
    }

    private long ownOffset(@Nullable Blocks blocks) {
        return blocks == null ? rank * posting.count : blocks.offset(rank);
    }

    private boolean isBroadcastRoot() {
        return posting.operation == Operation.BROADCAST && posting.peer == rank;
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
