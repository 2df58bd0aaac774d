package mpi;

import static java.util.Objects.requireNonNullElse;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Starts and ends MPI, and has its constants. Run a program with {@code ringway run}, or with any launcher that Ringway
 * knows.
 *
 * {@snippet :
 * MPI.Init(args);
 * int[] sum = {MPI.COMM_WORLD.getRank()};
 * MPI.COMM_WORLD.allReduce(sum, 1, MPI.INT, MPI.SUM);
 * MPI.Finalize();
 * }
 */
public final class MPI extends MpjFields {
    // The values of these are the ones of MPJ Express, some of which its programs have compiled in.

    /** A rank, a tag or a result that stands for none or for any. */
    public static final int UNDEFINED = -1, ANY_SOURCE = -2, ANY_TAG = -2, PROC_NULL = -3, ROOT = -4;

    /** The result of comparing two groups or two communicators. */
    public static final int IDENT = 0, SIMILAR = 1, UNEQUAL = 2, CONGRUENT = 3;

    /** A kind of topology. */
    public static final int GRAPH = 1, CART = 2, DIST_GRAPH = 3;

    /** A level of thread support. A program always gets the highest. */
    public static final int THREAD_SINGLE = 1, THREAD_FUNNELED = 2, THREAD_SERIALIZED = 3, THREAD_MULTIPLE = 4;

    /** The key of an attribute of {@link #COMM_WORLD}. */
    public static final int TAG_UB = 0,
            HOST = 1,
            IO = 2,
            WTIME_IS_GLOBAL = 3,
            APPNUM = 4,
            LASTUSEDCODE = 5,
            UNIVERSE_SIZE = 6;

    /** The key of an attribute of a window, or no key. */
    public static final int WIN_BASE = 7, WIN_SIZE = 8, WIN_DISP_UNIT = 9, KEYVAL_INVALID = -1;

    /** An assertion for the synchronization of a window. */
    public static final int MODE_NOCHECK = 1, MODE_NOPRECEDE = 2, MODE_NOPUT = 4, MODE_NOSTORE = 8, MODE_NOSUCCEED = 16;

    /** A kind of lock on a window. */
    public static final int LOCK_EXCLUSIVE = 1, LOCK_SHARED = 2;

    /** The version of the standard that the calls are from. */
    public static final int VERSION = 3, SUBVERSION = 1;

    /** The bytes that a message needs in a buffer beside its data, which are none. */
    public static final int BSEND_OVERHEAD = 0, SEND_OVERHEAD = 0, RECV_OVERHEAD = 0;

    /** A length of text that any MPI takes. This one takes longer ones too. */
    public static final int MAX_OBJECT_NAME = 64,
            MAX_PORT_NAME = 1024,
            MAX_DATAREP_STRING = 128,
            MAX_INFO_KEY = 36,
            MAX_INFO_VAL = 256;

    /** The number of processors that this JVM may use. */
    public static final int NUM_OF_PROCESSORS = Runtime.getRuntime().availableProcessors();

    /** A switch of MPJ Express, which has no effect. */
    public static final boolean DEBUG = false, isOldSelected = false;

    /** A datatype of one primitive, or of one serializable object. */
    public static final Datatype BYTE = Datatype.predefined(Primitive.BYTE),
            CHAR = Datatype.predefined(Primitive.CHAR),
            SHORT = Datatype.predefined(Primitive.SHORT),
            BOOLEAN = Datatype.predefined(Primitive.BOOLEAN),
            INT = Datatype.predefined(Primitive.INT),
            LONG = Datatype.predefined(Primitive.LONG),
            FLOAT = Datatype.predefined(Primitive.FLOAT),
            DOUBLE = Datatype.predefined(Primitive.DOUBLE),
            OBJECT = Datatype.predefined(Primitive.OBJECT);

    /** The datatype of packed bytes. */
    public static final Datatype PACKED = Datatype.predefined("MPI_PACKED", Primitive.BYTE, Primitive.BYTE);

    /** A datatype of a real part and an imaginary part. */
    public static final Datatype
            FLOAT_COMPLEX = Datatype.predefined("MPI_C_FLOAT_COMPLEX", Primitive.FLOAT_COMPLEX, Primitive.FLOAT),
            DOUBLE_COMPLEX = Datatype.predefined("MPI_C_DOUBLE_COMPLEX", Primitive.DOUBLE_COMPLEX, Primitive.DOUBLE);

    /** A datatype of a value and an index, for {@link #MAXLOC} and {@link #MINLOC}. */
    public static final Datatype SHORT2 = Datatype.pair("MPI_2SHORT", Primitive.SHORT, Primitive.SHORT),
            INT2 = Datatype.pair("MPI_2INT", Primitive.INT, Primitive.INT),
            LONG2 = Datatype.pair("MPI_2LONG", Primitive.LONG, Primitive.LONG),
            FLOAT2 = Datatype.pair("MPI_2FLOAT", Primitive.FLOAT, Primitive.FLOAT),
            DOUBLE2 = Datatype.pair("MPI_2DOUBLE", Primitive.DOUBLE, Primitive.DOUBLE),
            SHORT_INT = Datatype.pair("MPI_SHORT_INT", Primitive.SHORT, Primitive.INT),
            LONG_INT = Datatype.pair("MPI_LONG_INT", Primitive.LONG, Primitive.INT),
            FLOAT_INT = Datatype.pair("MPI_FLOAT_INT", Primitive.FLOAT, Primitive.INT),
            DOUBLE_INT = Datatype.pair("MPI_DOUBLE_INT", Primitive.DOUBLE, Primitive.INT);

    /** A marker that sets a bound of a struct. */
    public static final Datatype LB = Datatype.empty("MPI_LB", TypeMap.marker(true)),
            UB = Datatype.empty("MPI_UB", TypeMap.marker(false));

    /** The null datatype. */
    public static final Datatype DATATYPE_NULL = Datatype.empty("MPI_DATATYPE_NULL", null), NULL = DATATYPE_NULL;

    /** The layout of {@link #INT2}. */
    public static final Int2 int2 = new Int2();

    /** The layout of {@link #SHORT_INT}. */
    public static final ShortInt shortInt = new ShortInt();

    /** The layout of {@link #LONG_INT}. */
    public static final LongInt longInt = new LongInt();

    /** The layout of {@link #FLOAT_INT}. */
    public static final FloatInt floatInt = new FloatInt();

    /** The layout of {@link #DOUBLE_INT}. */
    public static final DoubleInt doubleInt = new DoubleInt();

    /** A predefined operator. */
    public static final Op MAX = new Op(PredefinedOp.MAX),
            MIN = new Op(PredefinedOp.MIN),
            SUM = new Op(PredefinedOp.SUM),
            PROD = new Op(PredefinedOp.PROD),
            LAND = new Op(PredefinedOp.LAND),
            BAND = new Op(PredefinedOp.BAND),
            LOR = new Op(PredefinedOp.LOR),
            BOR = new Op(PredefinedOp.BOR),
            LXOR = new Op(PredefinedOp.LXOR),
            BXOR = new Op(PredefinedOp.BXOR),
            MINLOC = new Op(PredefinedOp.MINLOC),
            MAXLOC = new Op(PredefinedOp.MAXLOC),
            REPLACE = new Op(PredefinedOp.REPLACE),
            NO_OP = new Op(PredefinedOp.NO_OP);

    /** The communicator of all ranks. */
    public static final Intracomm COMM_WORLD = Intracomm.predefined("MPI_COMM_WORLD");

    /** The communicator of this process alone. */
    @SuppressWarnings("HidingField")
    public static final Intracomm COMM_SELF = (Intracomm) MpjFields.COMM_SELF;

    /** The null communicator. */
    public static final Comm COMM_NULL = new Intracomm();

    /** The group without members, and the null group. */
    public static final Group GROUP_EMPTY = new Group(new int[0], UNDEFINED), GROUP_NULL = new Group(null, UNDEFINED);

    /** The null request. */
    public static final Request REQUEST_NULL = new Request(null);

    /** A status of no message. */
    public static final Status EMPTY_STATUS = new Status();

    /** How the job was started, which {@link #Init} fills in, and the null hints. */
    public static final Info INFO_ENV = new Info(), INFO_NULL = Info.newNull();

    /** A predefined {@link Errhandler}. */
    public static final Errhandler ERRORS_ARE_FATAL = Errhandler.FATAL,
            ERRORS_ABORT = new Errhandler(true),
            ERRORS_RETURN = new Errhandler(false);

    private static final long START_NANOS = System.nanoTime();

    private static volatile @Nullable Session session;
    private static volatile @Nullable Thread mainThread;
    private static volatile byte @Nullable [] attached;

    /** Makes an instance, which has no use. Both dialects have this constructor. */
    public MPI() {}

    /**
     * {@code MPI_Init}, which joins the job. Without a launcher the job has one rank.
     *
     * @return the arguments, less the three that the launcher of MPJ Express puts first if they are there
     */
    public static synchronized String[] Init(String @Nullable [] args) {
        if (Initialized()) {
            throw new MPIException(ERR_OTHER, "MPI.Init has been called already");
        }
        Session started = MPIException.translating(() -> new Session(dev.ringway.Group.join(Startup.config())));
        COMM_WORLD.bind(started.world);
        COMM_SELF.bind(started.world.subgroup(new int[] {started.worldRank}, 0));
        Startup.describe(COMM_WORLD, INFO_ENV);
        mainThread = Thread.currentThread();
        session = started;
        return args == null ? new String[0] : Startup.ownArguments(args);
    }

    /** {@code MPI_Init_thread}. It returns {@link #THREAD_MULTIPLE}. */
    public static int InitThread(String @Nullable [] args, int required) {
        var _ = Init(args);
        return THREAD_MULTIPLE;
    }

    /** {@code MPI_Finalize}. It lets this rank's sends end, and waits until every rank has called it or is lost. */
    public static synchronized void Finalize() {
        running().end();
    }

    private static Session running() {
        return COMM_WORLD.communicator().session;
    }

    /** {@return whether {@link #Init} has been called} */
    public static boolean isInitialized() {
        return session != null;
    }

    /** {@return whether {@link #Finalize} has been called} */
    public static boolean isFinalized() {
        Session current = session;
        return current != null && current.hasEnded();
    }

    /** {@return {@link #THREAD_MULTIPLE}} */
    public static int queryThread() {
        return THREAD_MULTIPLE;
    }

    /** {@return whether this thread called {@link #Init}} */
    public static boolean isThreadMain() {
        return Thread.currentThread().equals(mainThread);
    }

    /** {@return the seconds since some moment, which differs between processes} */
    public static double wtime() {
        return (System.nanoTime() - START_NANOS) * 1e-9;
    }

    /** {@return the seconds that {@link #wtime} counts in} */
    public static double wtick() {
        return 1e-9;
    }

    /** {@code MPI_Get_version}. */
    public static Version getVersion() {
        return new Version(VERSION, SUBVERSION);
    }

    /** {@code MPI_Get_library_version}. */
    public static String getLibVersion() {
        return ("Ringway " + requireNonNullElse(MPI.class.getPackage().getImplementationVersion(), "")).strip();
    }

    /** {@return the name of this host} */
    public static String getProcessorName() {
        return Startup.hostName();
    }

    /** {@code MPI_Buffer_attach}. The array stays unused, as a buffered send copies its data to the heap. */
    public static void attachBuffer(byte[] buffer) {
        attached = buffer;
    }

    /** {@code MPI_Buffer_detach}. It waits until the buffered messages have left, and returns what was attached. */
    public static byte @Nullable [] detachBuffer() {
        running().awaitBufferedSends();
        byte[] buffer = attached;
        attached = null;
        return buffer;
    }

    /** {@code MPI_Pcontrol}, which does nothing unless a profiler replaces it. */
    public static void pControl(int level, @Nullable Object obj) {}

    // The methods below are the dialect of MPJ Express.

    /** The same as {@link #Init}. */
    public static String[] initThread(int required, int provided, String @Nullable [] args) {
        return Init(args);
    }

    /** {@return whether {@link #Init} has been called, and {@link #Finalize} has not} */
    public static boolean Initialized() {
        return isInitialized() && !isFinalized();
    }

    /** The same as {@link #isThreadMain}. */
    public static boolean isMainThread() {
        return isThreadMain();
    }

    /** The same as {@link #wtime}. */
    public static double Wtime() {
        return wtime();
    }

    /** The same as {@link #wtick}. */
    public static double Wtick() {
        return wtick();
    }

    /** The same as {@link #getProcessorName}. */
    public static String Get_processor_name() {
        return getProcessorName();
    }

    /** {@code MPI_Buffer_attach}. The buffer stays unused, as a buffered send copies its data to the heap. */
    public static void Buffer_attach(ByteBuffer buffer) {}

    /** The same as {@link #attachBuffer}. */
    public static void Buffer_attach(byte[] buffer) {
        attachBuffer(buffer);
    }

    /** {@link #detachBuffer} without its result. */
    public static void Buffer_detach() {
        var _ = detachBuffer();
    }

    /** Sets the error handler of {@link #COMM_WORLD}. */
    public static void Errorhandler_set(Errhandler errhandler) {
        COMM_WORLD.setErrhandler(errhandler);
    }

    /** {@return the error handler of {@link #COMM_WORLD}} */
    public static Errhandler Errorhandler_get() {
        return COMM_WORLD.getErrhandler();
    }
}
