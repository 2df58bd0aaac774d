package dev.ringway.spi;

import dev.ringway.Blocks;
import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.ReduceOp;
import org.jspecify.annotations.Nullable;

/**
 * A call whose arguments have been checked. It is valid until its {@link Work} ends, and then reused. Only Ringway
 * implements it, and later releases may add methods.
 */
public interface Call {
    /** {@return what the call does} */
    Operation operation();

    /** {@return the type of the elements; {@code INT8} for a call without any} */
    DataType type();

    /**
     * {@return the number of elements in the buffer, or in one block if it is cut evenly, or in the longest of
     * all ranks' uneven blocks} For a collective it is equal on all ranks. It is 0 for an uneven gather, scatter or
     * all-to-all on device buffers, which is offered before the ranks have compared their blocks.
     */
    long count();

    /** {@return the buffer that is read, or null if this rank has none} A broadcast has only an output. */
    @Nullable
    Buffer in();

    /** {@return the buffer that is written, or null if this rank has none} The root of a broadcast only reads it. */
    @Nullable
    Buffer out();

    /** {@return the input's uneven blocks, or null if this rank has none} */
    @Nullable
    Blocks inBlocks();

    /** {@return the output's uneven blocks, or null if this rank has none} */
    @Nullable
    Blocks outBlocks();

    /** {@return whether this is an uneven form} */
    boolean isUneven();

    /** {@return whether this rank's input and output share memory in the way that the operation allows} */
    boolean isInPlace();

    /** {@return the operator of a reduction, or null for another call} */
    @Nullable
    ReduceOp op();

    /** {@return the root of a rooted collective, the other rank of a point-to-point call, and otherwise 0} */
    int peer();

    /** {@return the tag of a point-to-point call} */
    int tag();
}
