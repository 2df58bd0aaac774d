package mpi;

/** The arithmetic of a user's {@link Op} in the dialect of MPJ Express. */
public abstract class User_function {
    /** Makes a function. */
    public User_function() {}

    /** Sets {@code inoutvec = invec op inoutvec} for some items in two arrays. */
    public abstract void Call(
            Object invec, int inoffset, Object inoutvec, int inoutoffset, int count, Datatype datatype)
            throws MPIException;
}
