package dev.ringway.ofi.connection;

import dev.ringway.ofi.binding.FabricException;
import org.jspecify.annotations.Nullable;

/** An operation that has been posted to a provider and has not completed yet. Pooled by {@link Operations}. */
final class Operation {
    /** Is told how an operation ended. */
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

    /** Whether the provider has agreed to cancel it. */
    boolean cancelled;

    /** What came with its completion. */
    long immediate;

    Operation(long context) {
        this.context = context;
    }
}
