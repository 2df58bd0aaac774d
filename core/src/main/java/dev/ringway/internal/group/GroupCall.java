package dev.ringway.internal.group;

import dev.ringway.Blocks;
import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.ReduceOp;
import dev.ringway.Status;
import dev.ringway.internal.backend.InnerCall;
import dev.ringway.spi.Accelerator;
import dev.ringway.spi.Call;
import dev.ringway.spi.DeviceStream;
import dev.ringway.spi.Operation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The arguments of one call. Blocking calls reuse one. Owned by the caller, and then by whoever drives the call. */
final class GroupCall implements InnerCall {
    Operation operation = Operation.BARRIER;
    Purpose purpose = Purpose.DIRECT;
    DataType type = DataType.INT8;
    long count;

    @Nullable
    Buffer in;

    @Nullable
    Buffer out;

    @Nullable
    Buffer bias;

    /** The GPU that the call is on, or null for the host. */
    @Nullable
    Accelerator device;

    /** The launch that takes a stream-ordered call to its stream. */
    @Nullable
    Launch launch;

    /** The stream of a call that goes there {@link #alone}, without a launch. */
    @Nullable
    DeviceStream stream;

    final List<Call> alone = List.of(this);

    @Nullable
    Blocks inBlocks;

    @Nullable
    Blocks outBlocks;

    boolean uneven;
    boolean inPlace;

    @Nullable
    ReduceOp op;

    int peer;
    int tag;

    /** Its place among the group's collectives, from 1; 0 for a point-to-point call. */
    long number;

    long signature;

    /** The {@link CallShape} that it was recorded with. */
    long recordedShape;

    /** A hash of every argument that must be equal on all ranks. */
    long digest;

    /** Whether the signature stands for nothing but the number, the shape and the count. */
    boolean plainlySigned;

    private long edition = ONCE;
    private long editions;

    private int matchedSource;
    private int matchedTag;
    private DataType matchedType = DataType.INT8;
    private long matchedCount;

    @SuppressWarnings("ReferenceEquality") // Only the very same buffers and operator have been checked.
    boolean isOf(
            Operation other, @Nullable Buffer input, @Nullable Buffer output, @Nullable ReduceOp operator, int root) {
        return operation == other && in == input && out == output && op == operator && peer == root;
    }

    long shape() {
        return CallShape.of(this, purpose, device != null);
    }

    /** Returns the name of a user-defined operator, or null. */
    @Nullable
    String operatorName() {
        return op != null && op.combiner() != null ? op.toString() : null;
    }

    /** Returns the uneven blocks whose counts are equal on all ranks, or null. */
    @Nullable
    Blocks sharedBlocks() {
        return operation == Operation.ALL_GATHER ? outBlocks : operation == Operation.REDUCE_SCATTER ? inBlocks : null;
    }

    /** Keeps the arguments, which have been checked, past the call's end, in case it is made again. */
    void keep() {
        edition = ++editions;
    }

    /** Must come before any change to the arguments. */
    void forget() {
        edition = ONCE;
    }

    boolean isKept() {
        return edition != ONCE;
    }

    @Override
    public long edition() {
        return edition;
    }

    /** Lets go of the caller's memory, unless it is kept. */
    void release() {
        if (!isKept()) {
            in = null;
            out = null;
            bias = null;
            stream = null;
        }
    }

    Status status() {
        return new Status(matchedSource, matchedTag, matchedType, matchedCount);
    }

    @Override
    public void matched(int source, int messageTag, DataType messageType, long messageCount) {
        matchedSource = source;
        matchedTag = messageTag;
        matchedType = messageType;
        matchedCount = messageCount;
    }

    @Override
    public Operation operation() {
        return operation;
    }

    @Override
    public DataType type() {
        return type;
    }

    @Override
    public long count() {
        return count;
    }

    @Override
    public @Nullable Buffer in() {
        return in;
    }

    @Override
    public @Nullable Buffer out() {
        return out;
    }

    @Override
    public @Nullable Buffer bias() {
        return bias;
    }

    @Override
    public @Nullable Blocks inBlocks() {
        return inBlocks;
    }

    @Override
    public @Nullable Blocks outBlocks() {
        return outBlocks;
    }

    @Override
    public boolean isUneven() {
        return uneven;
    }

    @Override
    public boolean isInPlace() {
        return inPlace;
    }

    @Override
    public @Nullable ReduceOp op() {
        return op;
    }

    @Override
    public int peer() {
        return peer;
    }

    @Override
    public int tag() {
        return tag;
    }

    @Override
    public long signature() {
        return signature;
    }

    @Override
    public String toString() {
        return CallShape.describe(shape(), count, tag, operatorName(), sharedBlocks());
    }
}
