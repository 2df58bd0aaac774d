package mpi;

/**
 * The field of {@link MPI} whose type differs between the dialects. The JVM looks a field up by its name and its type,
 * so a program that was compiled for MPJ Express finds this one, while source code sees the one that hides it.
 */
abstract class MpjFields extends NioBuffers {
    /** The communicator of this process alone. */
    public static final Comm COMM_SELF = Intracomm.predefined("MPI_COMM_SELF");
}
