package mpi;

import dev.ringway.CollectiveException;
import java.io.Serial;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An error in an MPI call. If ranks disagreed or one was lost, the message names them, and the cause is Ringway's
 * {@link CollectiveException}. It is unchecked, which suits the programs of both dialects.
 */
public class MPIException extends RuntimeException {
    @Serial
    private static final long serialVersionUID = 1;

    private final int errorClass;

    /** Makes an exception of the class {@code ERR_OTHER}. */
    public MPIException() {
        this(MPI.ERR_OTHER, null, null);
    }

    /** Makes an exception of the class {@code ERR_OTHER}. */
    public MPIException(String message) {
        this(MPI.ERR_OTHER, message, null);
    }

    /** Makes an exception of the class {@code ERR_OTHER}. */
    public MPIException(Throwable cause) {
        this(MPI.ERR_OTHER, String.valueOf(cause), cause);
    }

    MPIException(int errorClass, String message) {
        this(errorClass, message, null);
    }

    MPIException(int errorClass, @Nullable String message, @Nullable Throwable cause) {
        super(message, cause);
        this.errorClass = errorClass;
    }

    /** Translates what a call of Ringway's threw. */
    static MPIException of(RuntimeException thrown) {
        return of(thrown, MPI.ERR_NOT_SAME);
    }

    /** Does the same for a call in which a mismatch has a given error class. */
    static MPIException of(RuntimeException thrown, int mismatchClass) {
        return switch (thrown) {
            case MPIException own -> own;
            case CollectiveException failure -> {
                int errorClass = switch (failure.reason()) {
                    case MISMATCH -> mismatchClass;
                    case PEER_LOST, ABORTED -> MPI.ERR_PROC_ABORTED;
                    case TIMEOUT, BACKEND -> MPI.ERR_OTHER;
                };
                yield new MPIException(errorClass, failure.reason() + ": " + failure.getMessage(), failure);
            }
            case IllegalArgumentException refusal -> new MPIException(MPI.ERR_ARG, refusal.getMessage(), refusal);
            default -> new MPIException(MPI.ERR_OTHER, thrown.getMessage(), thrown);
        };
    }

    /** Makes a call of Ringway's, and translates what it throws. */
    static <T> T translating(Supplier<T> call) {
        try {
            return call.get();
        } catch (RuntimeException e) {
            throw of(e);
        }
    }

    static MPIException noIntercommunicators() {
        return unsupported("intercommunicators; use one communicator that has both groups");
    }

    static MPIException noSpawning() {
        return unsupported("spawning or connecting processes; start all ranks at once");
    }

    static MPIException noFiles() {
        return unsupported("MPI-IO; use a FileChannel, which reads and writes at a position");
    }

    private static MPIException unsupported(String what) {
        return new MPIException(MPI.ERR_UNSUPPORTED_OPERATION, "Ringway's mpi package does not support " + what);
    }

    /** {@return the error code, which is its class} */
    public int getErrorCode() {
        return errorClass;
    }

    /** {@return one of the constants {@code MPI.ERR_...}} */
    public int getErrorClass() {
        return errorClass;
    }
}
