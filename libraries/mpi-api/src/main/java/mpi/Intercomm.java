package mpi;

/** A communicator between two groups, which is not supported. The class lets programs that mention it compile. */
@SuppressWarnings("DoNotCallSuggester")
public final class Intercomm extends Comm {
    private Intercomm() {}

    /** {@return a null communicator, as no process is spawned} */
    public static Intercomm getParent() {
        return new Intercomm();
    }

    /** Not supported. */
    @Override
    public Intercomm clone() {
        throw MPIException.noIntercommunicators();
    }

    /** Not supported. */
    @Override
    public Intercomm dup() {
        throw MPIException.noIntercommunicators();
    }

    /** Not supported. */
    @Override
    public Intercomm iDup() {
        throw MPIException.noIntercommunicators();
    }

    /** Not supported. */
    @Override
    public Intercomm dupWithInfo(Info hints) {
        throw MPIException.noIntercommunicators();
    }

    /** Not supported. */
    public int getRemoteSize() {
        throw MPIException.noIntercommunicators();
    }

    /** Not supported. */
    public Group getRemoteGroup() {
        throw MPIException.noIntercommunicators();
    }

    /** Not supported. */
    public Intracomm merge(boolean high) {
        throw MPIException.noIntercommunicators();
    }

    /** Not supported. */
    public int Remote_size() {
        return getRemoteSize();
    }

    /** Not supported. */
    public Group Remote_group() {
        return getRemoteGroup();
    }

    /** Not supported. */
    public Intracomm Merge(boolean high) {
        return merge(high);
    }
}
