package dev.ringway.natives.backend;

import dev.ringway.Blocks;
import dev.ringway.DataType;
import dev.ringway.ReduceOp;
import dev.ringway.spi.Accelerator;
import dev.ringway.spi.DeviceStream;
import dev.ringway.spi.Operation;
import org.jspecify.annotations.Nullable;

/**
 * An operation as a library sees it: aligned native addresses, and no more elements than the library can count. It is
 * valid during {@link Communicator#post}, and its memory until the request ends.
 */
public final class NativeArguments {
    /** The number of distinct tags. Every MPI and UCC supports at least this many. */
    public static final int TAGS = 1 << 14;

    public Operation operation = Operation.BARRIER;
    public DataType type = DataType.INT8;

    /** The operator of a reduction. For {@code BOOL} it is AND, OR or XOR, and means the logical one. */
    public ReduceOp.Kind kind = ReduceOp.Kind.SUM;

    /** The elements in the buffer, or in one block if it is cut evenly, or else in the buffer that is not cut. */
    public long count;

    /** The root, or the other end of a message. */
    public int peer;

    /** Tells the messages between two ranks apart. It is below {@link #TAGS}. */
    public int tag;

    /** The input's address, or 0 if this rank has none. A broadcast has only an output. */
    public long in;

    /** The output's address, or 0 if this rank has none. */
    public long out;

    /** The input's uneven blocks. Those of a reduce-scatter are packed. */
    public @Nullable Blocks inBlocks;

    public @Nullable Blocks outBlocks;
    public boolean uneven;

    /**
     * Whether the input lies in the output, or for a scatter the reverse. It is equal on all ranks unless the operation
     * has a root or the library {@linkplain Capabilities#mixesPlacement allows otherwise}, and never true of a
     * reduce-scatter or an all-to-all. If it is false, the two do not overlap.
     */
    public boolean inPlace;

    /** The GPU that the buffers are on, which is the current one, or null for the host. */
    public @Nullable Accelerator device;

    /** The stream on which the operation must be enqueued before the post returns, or null. */
    public @Nullable DeviceStream stream;

    /** Returns the operator that the library applies. On the host an average is a sum, which is divided afterwards. */
    static ReduceOp.Kind kindFor(ReduceOp.Kind kind, DataType type, boolean device) {
        return switch (kind) {
            case AVERAGE -> device ? kind : ReduceOp.Kind.SUM;
            case MIN -> type == DataType.BOOL ? ReduceOp.Kind.AND : kind;
            case MAX -> type == DataType.BOOL ? ReduceOp.Kind.OR : kind;
            default -> kind;
        };
    }
}
