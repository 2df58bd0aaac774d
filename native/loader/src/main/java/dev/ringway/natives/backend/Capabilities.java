package dev.ringway.natives.backend;

import dev.ringway.DataType;
import dev.ringway.ReduceOp;
import dev.ringway.spi.Operation;

/** The operations that a library does correctly, which are known without loading it. The engine does the rest. */
public interface Capabilities {
    /** Returns whether the library has an operation. */
    boolean has(Operation operation);

    /** Returns whether an operation that it has also takes blocks of different lengths. */
    default boolean hasUneven(Operation operation) {
        return true;
    }

    /** Returns whether an operation reduces a type in host memory, or in that of a GPU. */
    boolean reduces(Operation operation, DataType type, ReduceOp.Kind kind, boolean device);

    /**
     * Returns whether some ranks may make an allreduce or an allgather in place while others do not, in host memory. On
     * a GPU, UCC cuts an allreduce into fragments only if it is in place.
     */
    boolean mixesPlacement();

    /**
     * Returns the most elements that a buffer which is cut into blocks may span. Other buffers are posted in pieces,
     * and so have no limit.
     */
    long maxElements();
}
