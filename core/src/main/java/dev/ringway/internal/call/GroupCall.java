package dev.ringway.internal.call;

import static java.util.Objects.requireNonNullElse;

import dev.ringway.Blocks;
import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.ReduceOp;
import dev.ringway.Status;
import dev.ringway.internal.spi.InternalCall;
import dev.ringway.spi.Accelerator;
import dev.ringway.spi.Operation;
import org.jspecify.annotations.Nullable;

/**
 * The checked arguments of one call, with its number and signature. {@link ArgumentChecker} fills it in and {@link
 * FlightRecorder} numbers it. Blocking calls reuse one instance. Owned by the caller, and then by the driving thread.
 */
public final class GroupCall implements InternalCall {
    private Operation operation = Operation.BARRIER;
    private DataType type = DataType.INT8;
    private @Nullable ReduceOp op;
    private Purpose purpose = Purpose.DIRECT;
    private @Nullable String detail;
    private @Nullable Object options;

    long count;

    @Nullable
    Buffer in;

    @Nullable
    Buffer out;

    @Nullable
    Buffer bias;

    Buffer @Nullable [] list;

    @Nullable
    ListLayout layout;

    @Nullable
    Blocks inBlocks;

    @Nullable
    Blocks outBlocks;

    @Nullable
    Accelerator device;

    boolean uneven;
    boolean inPlace;
    int peer;
    int tag;

    long number;
    long signature;
    boolean succeeded;

    @Nullable
    CallEvent event;

    // The CallTracer keeps these.
    boolean traced;
    long startNanos;
    boolean stalled;
    long stalledNanos;

    /** How the engine runs it, or null if a library does. */
    @Nullable
    String algorithm;

    private int matchedSource;
    private int matchedTag;
    private DataType matchedType = DataType.INT8;
    private long matchedCount;
    private byte @Nullable [] received;

    // Storing a reference in a long-lived object costs a memory fence under G1, so these setters skip a needless store.

    void setOperation(Operation value) {
        if (operation != value) {
            operation = value;
        }
    }

    void setType(DataType value) {
        if (type != value) {
            type = value;
        }
    }

    @SuppressWarnings("ReferenceEquality")
    void setOp(@Nullable ReduceOp value) {
        if (op != value) {
            op = value;
        }
    }

    /** Marks a collective that Ringway makes on behalf of another method. The mark lasts until {@link #release}. */
    public void setPurpose(Purpose value) {
        if (purpose != value) {
            purpose = value;
        }
    }

    /** Sets a {@link #detail}, which lasts until {@link #release}. */
    public void setDetail(@Nullable String value) {
        detail = value;
    }

    /** Sets the {@link #options}, which last until {@link #release}. */
    public void setOptions(@Nullable Object value) {
        options = value;
    }

    @Override
    public @Nullable Object options() {
        return options;
    }

    /** Puts a barrier on a GPU. Any other call is on the GPU of its buffers. */
    public void setDevice(@Nullable Accelerator value) {
        device = value;
    }

    /** Sets the longest block of an uneven call, once the ranks have compared their blocks. */
    public void setCount(long value) {
        count = value;
    }

    /** Signs a call that is a part of another, and so is not recorded itself. */
    public void setSignature(long value) {
        signature = value;
    }

    /** Returns whether a profile or {@code ringway status} is timing the call. */
    public boolean isTraced() {
        return traced;
    }

    /** Tells the trace how the engine runs the call. */
    public void setAlgorithm(@Nullable String name) {
        algorithm = name;
    }

    /** Returns the name of the method that the program has called. */
    String methodName() {
        return purpose == Purpose.DIRECT ? operation.methodName() : purpose.shortName;
    }

    /** Reports the message that a receive or a probe matched. */
    public void matched(int source, int messageTag, DataType messageType, long messageCount) {
        matchedSource = source;
        matchedTag = messageTag;
        matchedType = messageType;
        matchedCount = messageCount;
    }

    /** Reports that a probe which does not wait has found no message. */
    public void matchedNothing() {
        matchedCount = -1;
    }

    public boolean hasMatched() {
        return matchedCount >= 0;
    }

    /** Makes the array of a receive that has no buffer of its own. */
    public byte[] allocateReceived(int length) {
        received = new byte[length];
        return received;
    }

    /** Returns that array, or an empty one if there is none, as for a receive from no rank. */
    public byte[] received() {
        return requireNonNullElse(received, new byte[0]);
    }

    /** Returns the same, and forgets it. */
    public byte[] takeReceived() {
        byte[] bytes = received();
        received = null;
        return bytes;
    }

    public Purpose purpose() {
        return purpose;
    }

    /** Drops the references to the caller's objects, so that a group never keeps a buffer from being collected. */
    public void release() {
        detail = null;
        options = null;
        list = null;
        layout = null;
        in = null;
        out = null;
        bias = null;
        inBlocks = null;
        outBlocks = null;
        setPurpose(Purpose.DIRECT);
        if (op != null && op.combiner() != null) {
            op = null;
        }
    }

    /** Returns the small facts of the call that must be equal on all ranks, packed as {@link CallShape} describes. */
    public long shape() {
        return (long) peer << CallShape.PEER_SHIFT
                | (bias != null ? CallShape.BIAS : 0)
                | (device != null ? CallShape.DEVICE : 0)
                | (uneven ? CallShape.UNEVEN : 0)
                | (long) purpose.ordinal() << CallShape.PURPOSE_SHIFT
                | (op == null ? 0 : op.kind().ordinal() + 1L) << CallShape.OPERATOR_SHIFT
                | (long) type.ordinal() << CallShape.TYPE_SHIFT
                | operation.ordinal();
    }

    @Override
    public Buffer @Nullable [] list() {
        return list;
    }

    /** Returns what else must be equal on all ranks: the {@link ListLayout}, the {@link #sharedBlocks}, or null. */
    @Nullable
    Object counts() {
        return layout != null ? layout : sharedBlocks();
    }

    /** Returns words that must be equal on all ranks, such as the name of a user-defined operator, or null. */
    public @Nullable String detail() {
        return op != null && op.combiner() != null ? op.toString() : detail;
    }

    /** Returns the uneven blocks whose counts are equal on all ranks, or null. */
    @Nullable
    Blocks sharedBlocks() {
        return operation == Operation.ALL_GATHER ? outBlocks : operation == Operation.REDUCE_SCATTER ? inBlocks : null;
    }

    /** Returns whether the call is uneven in a way that each count is known only to its sender and its receiver. */
    public boolean hasPairwiseCounts() {
        return uneven && operation != Operation.ALL_GATHER && operation != Operation.REDUCE_SCATTER;
    }

    /** Returns the call's place among the group's collectives, from 1, or 0 for any call that has none. */
    public long number() {
        return number;
    }

    /** Returns a hash of a collective's number and of every argument that must be equal on all ranks. */
    public long signature() {
        return signature;
    }

    /** Returns the GPU that the call is on, or null for the host. */
    public @Nullable Accelerator device() {
        return device;
    }

    public Status status() {
        return new Status(matchedSource, matchedTag, matchedType, matchedCount);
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
    public String toString() {
        return CallShape.describe(shape(), count, tag, detail(), counts());
    }
}
