package mpi;

/**
 * What {@code callErrhandler} does. An error in any other call throws {@link MPIException} whatever the handler is. If
 * the program does not catch that, its process ends, and the launcher ends the job.
 */
public final class Errhandler {
    static final Errhandler FATAL = new Errhandler(true);

    private final boolean aborts;

    Errhandler(boolean aborts) {
        this.aborts = aborts;
    }

    void call(Comm comm, int errorCode) {
        if (aborts) {
            comm.abort(errorCode);
        }
    }
}
