package mpi;

import static java.util.Objects.requireNonNull;

import dev.ringway.DataType;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.Stream;
import mpi.WindowTarget.Kind;
import org.jspecify.annotations.Nullable;

/**
 * A window: memory of each rank's that the others read and write without a call by its owner. It may be an array or an
 * NIO buffer, and its size and its unit of displacement count the elements of that. Any thread may access a window.
 */
public final class Win extends WindowEpochs implements Freeable {
    /** The null window. */
    public static final int WIN_NULL = 0;

    /** A way to allocate a window. Both give memory that only the window's calls reach from other ranks. */
    public static final int FLAVOR_PRIVATE = 0, FLAVOR_SHARED = 1;

    private final Attributes attributes = new Attributes();

    /** The bytes in each rank's part and in its unit of displacement, in turn. It is null for a dynamic window. */
    private final long @Nullable [] shapes;

    private String name = "";

    /** {@code MPI_Win_create}. */
    public Win(@Nullable Object base, int size, int dispUnit, Info info, Comm comm) {
        this(base, size, dispUnit, false, info, comm);
    }

    /** {@code MPI_Win_allocate}. The memory is {@code base} if that is long enough, and otherwise is allocated. */
    public Win(int size, int dispUnit, Info info, Comm comm, @Nullable Object base, int flavor) {
        this(base, size, dispUnit, true, info, comm);
    }

    /**
     * {@code MPI_Win_create_dynamic}. Java has no addresses, so a displacement counts bytes through the target's
     * attached buffers, in the order in which they were attached.
     */
    public Win(Info info, Comm comm) {
        super(info, comm);
        this.shapes = null;
    }

    private Win(@Nullable Object base, int size, int dispUnit, boolean allocates, Info info, Comm comm) {
        if (size < 0 || dispUnit <= 0) {
            throw new MPIException(
                    size < 0 ? MPI.ERR_SIZE : MPI.ERR_DISP,
                    "a window cannot have the size " + size + " and the unit of displacement " + dispUnit);
        }
        MemorySegment given = MemoryRegion.windowMemory(base);
        int element = base == null ? 1 : requireNonNull(Primitive.heldBy(base)).size;
        long bytes = (long) size * element;
        // Programs give one size on all ranks although some have an empty buffer, so only an access past it is refused.
        MemorySegment memory = allocates && given.byteSize() < bytes
                ? Arena.ofAuto().allocate(bytes, Long.BYTES)
                : given.asSlice(0, Math.min(bytes, given.byteSize()));
        super(info, comm);
        target.attach(memory);
        long unit = (long) dispUnit * element;
        this.shapes = new long[2 * comm.getSize()];
        this.comm.allGather(new long[] {memory.byteSize(), unit}, 2, MPI.LONG, shapes, 2, MPI.LONG);
        attributes.predefine(MPI.WIN_BASE, base == null ? memory : base);
        attributes.predefine(MPI.WIN_SIZE, (int) Math.min(bytes, Integer.MAX_VALUE));
        attributes.predefine(MPI.WIN_DISP_UNIT, (int) unit);
    }

    /** {@code MPI_Win_attach}. The size is in bytes. */
    public void attach(Object base, int size) {
        MemorySegment memory = MemoryRegion.windowMemory(base);
        if (shapes != null || size < 0 || size > memory.byteSize()) {
            throw new MPIException(
                    shapes != null ? MPI.ERR_WIN : MPI.ERR_SIZE,
                    shapes != null
                            ? "only a dynamic window takes more memory"
                            : "a buffer of " + memory.byteSize() + " bytes cannot be attached as " + size);
        }
        target.attach(memory.asSlice(0, size));
    }

    /** {@code MPI_Win_detach}. */
    public void detach(Object base) {
        if (shapes != null || !target.detach(MemoryRegion.windowMemory(base))) {
            throw new MPIException(MPI.ERR_BASE, "this buffer has not been attached to the window");
        }
    }

    private static MemoryRegion local(@Nullable Object buffer, int count, Datatype type) {
        if (Region.of(buffer, count, type) instanceof MemoryRegion memory) {
            return memory;
        }
        throw new MPIException(MPI.ERR_TYPE, "the calls of a window do not take MPI.OBJECT");
    }

    private Request access(
            Kind kind,
            Op op,
            List<MemoryRegion> operands,
            @Nullable MemoryRegion result,
            int rank,
            int disp,
            int count,
            Datatype type) {
        if (rank == MPI.PROC_NULL) {
            return new Request(Operation.completed(new Status()));
        }
        PredefinedOp predefined = Op.usable(op).predefined;
        if (predefined == null) {
            throw new MPIException(MPI.ERR_OP, "the calls of a window take only predefined operators");
        }
        TypeMap map = Datatype.mapOf(type);
        predefined.requireDefinedFor(map);
        Stream.concat(operands.stream(), Stream.ofNullable(result)).forEach(region -> requireAlike(region, count, map));
        long offset = offset(accessible(rank), disp, count, map);
        return new Request(origin.access(kind, predefined, rank, offset, count, map, operands, result));
    }

    private static void requireAlike(Region local, int count, TypeMap map) {
        boolean typed = local.map.wireType != DataType.INT8 && map.wireType != DataType.INT8;
        if (local.size() != count * map.size || (typed && local.map.wireType != map.wireType)) {
            throw new MPIException(
                    MPI.ERR_TYPE,
                    "the origin has " + local.size() + " bytes of " + local.map.wireType + ", but the target "
                            + count * map.size + " bytes of " + map.wireType);
        }
    }

    /** Returns the offset in bytes of some items in a rank's part, or throws if they do not lie within it. */
    private long offset(int rank, int disp, int count, TypeMap map) {
        if (shapes == null) {
            return disp;
        }
        long offset = disp * shapes[2 * rank + 1];
        if (count * map.size > 0 && (offset + map.start(count) < 0 || offset + map.end(count) > shapes[2 * rank])) {
            throw new MPIException(
                    MPI.ERR_DISP,
                    "a count of " + count + " at the displacement " + disp + " does not lie within the "
                            + shapes[2 * rank] + " bytes that rank " + rank + " has in the window");
        }
        return offset;
    }

    /** {@code MPI_Put}. */
    public void put(
            @Nullable Object buf, int count, Datatype type, int rank, int disp, int targetCount, Datatype targetType) {
        var _ = rPut(buf, count, type, rank, disp, targetCount, targetType);
    }

    /** {@code MPI_Rput}. */
    public Request rPut(
            @Nullable Object buf, int count, Datatype type, int rank, int disp, int targetCount, Datatype targetType) {
        return rAccumulate(buf, count, type, rank, disp, targetCount, targetType, MPI.REPLACE);
    }

    /** {@code MPI_Get}. */
    public void get(
            @Nullable Object buf, int count, Datatype type, int rank, int disp, int targetCount, Datatype targetType) {
        var _ = rGet(buf, count, type, rank, disp, targetCount, targetType);
    }

    /** {@code MPI_Rget}. */
    public Request rGet(
            @Nullable Object buf, int count, Datatype type, int rank, int disp, int targetCount, Datatype targetType) {
        return rGetAccumulate(null, 0, type, buf, count, type, rank, disp, targetCount, targetType, MPI.NO_OP);
    }

    /** {@code MPI_Accumulate}. */
    public void accumulate(
            @Nullable Object buf,
            int count,
            Datatype type,
            int rank,
            int disp,
            int targetCount,
            Datatype targetType,
            Op op) {
        var _ = rAccumulate(buf, count, type, rank, disp, targetCount, targetType, op);
    }

    /** {@code MPI_Raccumulate}. */
    public Request rAccumulate(
            @Nullable Object buf,
            int count,
            Datatype type,
            int rank,
            int disp,
            int targetCount,
            Datatype targetType,
            Op op) {
        return access(Kind.ACCESS, op, List.of(local(buf, count, type)), null, rank, disp, targetCount, targetType);
    }

    /** {@code MPI_Get_accumulate}. */
    public void getAccumulate(
            @Nullable Object buf,
            int count,
            Datatype type,
            @Nullable Object result,
            int resultCount,
            Datatype resultType,
            int rank,
            int disp,
            int targetCount,
            Datatype targetType,
            Op op) {
        var _ = rGetAccumulate(
                buf, count, type, result, resultCount, resultType, rank, disp, targetCount, targetType, op);
    }

    /** {@code MPI_Rget_accumulate}. */
    public Request rGetAccumulate(
            @Nullable Object buf,
            int count,
            Datatype type,
            @Nullable Object result,
            int resultCount,
            Datatype resultType,
            int rank,
            int disp,
            int targetCount,
            Datatype targetType,
            Op op) {
        List<MemoryRegion> operands =
                Op.usable(op).predefined == PredefinedOp.NO_OP ? List.of() : List.of(local(buf, count, type));
        return access(
                Kind.ACCESS, op, operands, local(result, resultCount, resultType), rank, disp, targetCount, targetType);
    }

    /** {@code MPI_Fetch_and_op}. */
    public void fetchAndOp(@Nullable Object buf, Object result, Datatype type, int rank, int disp, Op op) {
        getAccumulate(buf, 1, type, result, 1, type, rank, disp, 1, type, op);
    }

    /** {@code MPI_Compare_and_swap}. */
    public void compareAndSwap(Object buf, Object compare, Object result, Datatype type, int rank, int disp) {
        List<MemoryRegion> operands = List.of(local(buf, 1, type), local(compare, 1, type));
        var _ = access(Kind.COMPARE_AND_SWAP, MPI.REPLACE, operands, local(result, 1, type), rank, disp, 1, type);
    }

    /** {@code MPI_Win_free}. */
    @Override
    public void free() {
        Session session = comm.communicator().session;
        try {
            fence(MPI.MODE_NOSUCCEED);
        } finally {
            session.windows.remove(target);
            target.close();
            comm.bind(null);
            comm.whenUnbound(() -> {
                throw new MPIException(MPI.ERR_WIN, "this window has been freed");
            });
        }
    }

    /** {@code MPI_Win_get_group}. */
    public Group getGroup() {
        return comm.getGroup();
    }

    /** {@code MPI_Win_set_errhandler}. See {@link Errhandler}. */
    public void setErrhandler(Errhandler errhandler) {
        comm.setErrhandler(errhandler);
    }

    /** {@code MPI_Win_get_errhandler}. */
    public Errhandler getErrhandler() {
        return comm.getErrhandler();
    }

    /** {@code MPI_Win_call_errhandler}. */
    public void callErrhandler(int errorCode) {
        comm.callErrhandler(errorCode);
    }

    /** {@code MPI_Win_create_keyval}. */
    public static int createKeyval() {
        return Attributes.createKey();
    }

    /** {@code MPI_Win_free_keyval}. */
    public static void freeKeyval(int keyval) {
        Attributes.requireOwnKey(keyval);
    }

    /** {@code MPI_Win_set_attr}. */
    public void setAttr(int keyval, @Nullable Object value) {
        attributes.set(keyval, value);
    }

    /** {@return an attribute, or null if it is not set} The predefined size and unit are in bytes. */
    public @Nullable Object getAttr(int keyval) {
        return attributes.get(keyval);
    }

    /** {@code MPI_Win_delete_attr}. */
    public void deleteAttr(int keyval) {
        attributes.set(keyval, null);
    }

    /** {@code MPI_Win_get_info}. */
    public Info getInfo() {
        return info.dup();
    }

    /** {@code MPI_Win_set_info}. Of the hints, only {@code no_locks} has an effect. */
    public void setInfo(Info hints) {
        Info given = Info.copyOf(hints);
        for (int i = 0; i < given.size(); i++) {
            info.set(given.getKey(i), requireNonNull(given.get(given.getKey(i))));
        }
    }

    /** {@code MPI_Win_get_name}. */
    public String getName() {
        return name;
    }

    /** {@code MPI_Win_set_name}. */
    public void setName(String newName) {
        name = newName;
    }
}
