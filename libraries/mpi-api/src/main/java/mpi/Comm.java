package mpi;

import dev.ringway.AsyncCollectives;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * A communicator: some ranks, and a context that keeps their calls apart from those of any other. Any thread may send
 * and receive. Collectives take one thread at a time, as MPI requires.
 */
public class Comm extends MpjPointToPoint implements Freeable, Cloneable {
    /** Makes {@link Intracomm#splitType} divide the ranks by their hosts. */
    public static final int TYPE_SHARED = 0;

    /** The ranks' processes, or null for a null communicator. MPJ Express has this field. */
    public @Nullable Group group;

    final Attributes attributes = new Attributes();
    private boolean predefined;
    private String name = "";
    private Info info = new Info();
    private Errhandler errhandler = Errhandler.FATAL;
    private @Nullable Request duplication;

    Comm() {}

    /** Makes this one of the communicators that {@code Init} binds. */
    final void predefine(String predefinedName) {
        predefined = true;
        name = predefinedName;
        whenUnbound(() -> {
            throw new MPIException(MPI.ERR_OTHER, "MPI has not been initialized; call MPI.Init first");
        });
    }

    @Override
    final void bind(@Nullable Communicator communicator) {
        group = communicator == null ? null : new Group(communicator.members, communicator.session.worldRank);
        super.bind(communicator);
    }

    /** Returns a communicator that is made from this one. It is null if there is nothing to bind it to. */
    final <C extends Comm> C derive(C child, @Nullable Communicator communicator, @Nullable Topology childTopology) {
        ((Comm) child).errhandler = errhandler;
        child.topology = childTopology;
        child.bind(communicator);
        return child;
    }

    /** Returns a communicator of the class that suits this one's topology, with its attributes. */
    private Comm copy(@Nullable Communicator communicator, Info hints) {
        Comm copy = derive(
                topology == null ? new Intracomm() : topology.kind() == MPI.CART ? new Cartcomm() : new Graphcomm(),
                communicator,
                topology);
        copy.attributes.copyFrom(attributes);
        copy.setInfo(hints);
        return copy;
    }

    /** The same as {@link #dup}. */
    @Override
    public Comm clone() {
        return dup();
    }

    /** {@code MPI_Comm_dup}, which copies the topology and the attributes too. */
    public Comm dup() {
        return dupWithInfo(info);
    }

    /** {@code MPI_Comm_dup_with_info}. */
    public Comm dupWithInfo(Info hints) {
        return copy(communicator().duplicate(), hints);
    }

    /** {@code MPI_Comm_idup}. The duplicate's {@link #getRequest} tells when it is ready. */
    public Comm iDup() {
        Comm copy = copy(null, info);
        CompletableFuture<Communicator> made = communicator().startDuplicate();
        Runnable finish = () -> {
            try {
                copy.bind(made.join());
            } catch (CompletionException e) {
                throw e.getCause() instanceof MPIException cause ? cause : new MPIException(e);
            }
        };
        // Once this barrier has ended, every rank is making its duplicate, so waiting for that is brief.
        copy.duplication = communicator().collective(false, _ -> {}, AsyncCollectives::barrier, finish);
        Request pending = copy.duplication;
        copy.whenUnbound(() -> {
            if (!pending.isActive()) {
                throw new MPIException(MPI.ERR_COMM, "this communicator has been freed");
            }
            pending.waitFor();
            return copy.communicator();
        });
        return copy;
    }

    /** {@return the request of the {@link #iDup} that made this communicator, or null if none did} */
    public final @Nullable Request getRequest() {
        return duplication;
    }

    /** {@code MPI_Comm_compare}. */
    @SuppressWarnings("ReferenceEquality")
    public static int compare(Comm comm1, Comm comm2) {
        if (comm1.communicator() == comm2.communicator()) {
            return MPI.IDENT;
        }
        int groups = Group.compare(comm1.getGroup(), comm2.getGroup());
        return groups == MPI.IDENT ? MPI.CONGRUENT : groups;
    }

    /** {@code MPI_Comm_free}. Calls that are running go on to their ends. */
    @Override
    public final void free() {
        if (predefined) {
            throw new MPIException(MPI.ERR_COMM, name + " is predefined, and cannot be freed");
        }
        communicator().free();
        bind(null);
    }

    /** {@code MPI_Comm_disconnect}. */
    public final void disconnect() {
        barrier();
        free();
    }

    /** {@code MPI_Comm_set_info}. The hints are kept, and have no effect. */
    public final void setInfo(Info hints) {
        info = Info.copyOf(hints);
    }

    /** {@code MPI_Comm_get_info}. */
    public final Info getInfo() {
        return info.dup();
    }

    /** {@code MPI_Comm_group}. */
    public final Group getGroup() {
        return new Group(communicator().members, communicator().session.worldRank);
    }

    /** {@return false, as intercommunicators are not supported} */
    public final boolean isInter() {
        return false;
    }

    /** Not supported. */
    @SuppressWarnings("DoNotCallSuggester")
    public final Intercomm createIntercomm(Comm localComm, int localLeader, int remoteLeader, int tag) {
        throw MPIException.noIntercommunicators();
    }

    /** {@code MPI_Comm_create_keyval}. */
    public static int createKeyval() {
        return Attributes.createKey();
    }

    /** {@code MPI_Comm_free_keyval}. */
    public static void freeKeyval(int keyval) {
        Attributes.requireOwnKey(keyval);
    }

    /** {@code MPI_Comm_set_attr}. */
    public final void setAttr(int keyval, @Nullable Object value) {
        attributes.set(keyval, value);
    }

    /** {@return an attribute, or null if it is not set} */
    public final @Nullable Object getAttr(int keyval) {
        return attributes.get(keyval);
    }

    /** {@code MPI_Comm_delete_attr}. */
    public final void deleteAttr(int keyval) {
        attributes.set(keyval, null);
    }

    /** {@return {@code MPI.CART}, {@code MPI.GRAPH}, {@code MPI.DIST_GRAPH} or {@code MPI.UNDEFINED}} */
    public final int getTopology() {
        return topology == null ? MPI.UNDEFINED : topology.kind();
    }

    /**
     * {@code MPI_Abort}. It fails the calls of all ranks, and ends this process with the error code as its exit status,
     * or with 1 if that would be 0. The launcher then ends the others.
     */
    public final void abort(int errorcode) {
        Communicator communicator = communicator();
        String message = "MPI_Abort was called with the error code " + errorcode;
        System.err.println("rank " + communicator.session.worldRank + ": " + message);
        communicator.session.abort(new MPIException(message));
        System.exit((errorcode & 0xFF) == 0 ? 1 : errorcode);
    }

    /** {@code MPI_Comm_set_errhandler}. See {@link Errhandler}. */
    public final void setErrhandler(Errhandler handler) {
        errhandler = handler;
    }

    /** {@code MPI_Comm_get_errhandler}. */
    public final Errhandler getErrhandler() {
        return errhandler;
    }

    /** {@code MPI_Comm_call_errhandler}. */
    public void callErrhandler(int errorCode) {
        errhandler.call(this, errorCode);
    }

    /** {@code MPI_Reduce_local}. */
    public static void reduceLocal(@Nullable Object inBuf, @Nullable Object inOutBuf, int count, Datatype type, Op op) {
        Reduction.local(Region.of(inBuf, count, type), Region.of(inOutBuf, count, type), type, op);
    }

    /** {@code MPI_Comm_set_name}. */
    public final void setName(String newName) {
        name = newName;
    }

    /** {@code MPI_Comm_get_name}. */
    public final String getName() {
        return name;
    }

    // The methods below are the dialect of MPJ Express.

    /** The same as {@link #getSize}. */
    public int Size() {
        return getSize();
    }

    /** The same as {@link #getRank}. */
    public int Rank() {
        return getRank();
    }

    /** The same as {@link #getGroup}. */
    @SuppressWarnings("MethodNameSameAsClassName")
    public Group Group() {
        return getGroup();
    }

    /** The same as {@link #compare}. */
    public static int Compare(Comm comm1, Comm comm2) {
        return compare(comm1, comm2);
    }

    /** Does as {@link #free} does, but nothing to a predefined or a null communicator. */
    public void Free() {
        if (!predefined && !isNull()) {
            free();
        }
    }

    /** The same as {@link #isNull}. */
    public boolean Is_null() {
        return isNull();
    }

    /** The same as {@link #isInter}. */
    public boolean Test_inter() {
        return isInter();
    }

    /** Not supported. */
    public Intercomm Create_intercomm(Comm localComm, int localLeader, int remoteLeader, int tag) {
        return createIntercomm(localComm, localLeader, remoteLeader, tag);
    }

    /** The same as {@link #getAttr}. */
    public @Nullable Object Attr_get(int keyval) {
        return getAttr(keyval);
    }

    /** The same as {@link #deleteAttr}. */
    public void Attr_delete(int keyval) {
        deleteAttr(keyval);
    }

    /** The same as {@link #getTopology}. */
    public int Topo_test() {
        return getTopology();
    }

    /** The same as {@link #abort}. */
    public void Abort(int errorcode) {
        abort(errorcode);
    }
}
