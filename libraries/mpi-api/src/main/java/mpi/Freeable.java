package mpi;

/** An MPI object that a program can free. */
public interface Freeable {
    /** Frees the object, which must not be used afterwards. */
    void free() throws MPIException;
}
