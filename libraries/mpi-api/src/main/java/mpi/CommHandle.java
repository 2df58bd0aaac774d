package mpi;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The root of {@link Comm}, whose several hundred methods are spread over a chain of classes by topic. This one knows
 * which communicator a {@code Comm} stands for, if any.
 */
abstract class CommHandle {
    private volatile @Nullable Communicator bound;

    /** Why there is no communicator, while there is none. */
    private volatile Supplier<Communicator> absence = () -> {
        throw new MPIException(MPI.ERR_COMM, "this communicator is null, or has been freed");
    };

    @Nullable
    Topology topology;

    void bind(@Nullable Communicator communicator) {
        bound = communicator;
    }

    /** Sets what waits for the communicator, or says why there is none, when it is asked for and none is bound. */
    final void whenUnbound(Supplier<Communicator> supplier) {
        absence = supplier;
    }

    /** Returns the communicator, even after {@code Finalize}. */
    private Communicator lastKnown() {
        Communicator known = bound;
        return known != null ? known : absence.get();
    }

    final Communicator communicator() {
        Communicator known = lastKnown();
        if (known.session.hasEnded()) {
            throw new MPIException(MPI.ERR_OTHER, "MPI has been finalized, so this call is too late");
        }
        return known;
    }

    final Topology topology() {
        if (topology == null) {
            throw new MPIException(MPI.ERR_TOPOLOGY, "this communicator has no topology");
        }
        return topology;
    }

    /** {@return this process's rank} It still works after {@code Finalize}. */
    public int getRank() {
        return lastKnown().rank;
    }

    /** {@return the number of ranks} It still works after {@code Finalize}. */
    public int getSize() {
        return lastKnown().size;
    }

    /** {@return whether this is the null communicator, or has been freed} */
    public boolean isNull() {
        return bound == null;
    }
}
