package mpi;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A persistent request: a send or a receive that can be started again each time that it has ended. */
public class Prequest extends Request {
    private volatile @Nullable Supplier<Operation> starter;

    Prequest(Supplier<Operation> starter) {
        super(null);
        this.starter = starter;
    }

    /** {@code MPI_Start}. */
    public void start() {
        Supplier<Operation> call = starter;
        if (call == null || isActive()) {
            throw new MPIException(
                    MPI.ERR_REQUEST,
                    call == null
                            ? "this persistent request has been freed"
                            : "this persistent request is active; wait for it before starting it again");
        }
        activate(call.get());
    }

    /** {@code MPI_Startall}. */
    public static void startAll(Prequest[] requests) {
        for (Prequest request : requests) {
            request.start();
        }
    }

    /** {@return whether this request has been freed} */
    @Override
    public boolean isNull() {
        return starter == null;
    }

    @Override
    public void free() {
        starter = null;
        super.free();
    }

    /** The same as {@link #start}. */
    public void Start() {
        start();
    }

    /** {@link #startAll}, which passes over Java's nulls. */
    public static void Startall(@Nullable Prequest[] requests) {
        for (Prequest request : requests) {
            if (request != null) {
                request.start();
            }
        }
    }
}
