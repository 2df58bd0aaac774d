package dev.ringway.ofi.connection;

import dev.ringway.ofi.binding.FabricException;
import org.jspecify.annotations.Nullable;

/** One thing that a provider has been asked to do, and has yet to report on. Pooled by {@link Operations}. */
final class Operation {
    /** Hears how an operation ended. */
    interface Owner {
        /** Takes a success, or a cancellation with a length of 0. */
        void completed(Operation operation, long bytes);

        void failed(Operation operation, FabricException failure);
    }

    final long context;

    /** Null while the operation is in the pool. */
    @Nullable
    Owner owner;

    /** Which of the owner's operations this is. */
    int index;

    boolean cancelled;

    Operation(long context) {
        this.context = context;
    }
}
