package mpi;

/** The constants of {@link MPI} that classify errors, and those that only MPI-IO would use. */
abstract class ErrorClasses {
    /** No error. */
    public static final int SUCCESS = 0;

    /** An error class of the MPI standard, as {@link MPIException#getErrorClass} returns it. */
    public static final int ERR_BUFFER = 1, ERR_COUNT = 2, ERR_TYPE = 3, ERR_TAG = 4, ERR_COMM = 5, ERR_RANK = 6, ERR_REQUEST = 7, ERR_ROOT = 8, ERR_GROUP = 9, ERR_OP = 10, ERR_TOPOLOGY = 11, ERR_DIMS = 12, ERR_ARG = 13, ERR_UNKNOWN = 14, ERR_TRUNCATE = 15, ERR_OTHER = 16, ERR_INTERN = 17, ERR_IN_STATUS = 18, ERR_PENDING = 19, ERR_ACCESS = 20, ERR_AMODE = 21, ERR_ASSERT = 22, ERR_BAD_FILE = 23, ERR_BASE = 24, ERR_CONVERSION = 25, ERR_DISP = 26, ERR_DUP_DATAREP = 27, ERR_FILE_EXISTS = 28, ERR_FILE_IN_USE = 29, ERR_FILE = 30, ERR_INFO_KEY = 31, ERR_INFO_NOKEY = 32, ERR_INFO_VALUE = 33, ERR_INFO = 34, ERR_IO = 35, ERR_KEYVAL = 36, ERR_LOCKTYPE = 37, ERR_NAME = 38, ERR_NO_MEM = 39, ERR_NOT_SAME = 40, ERR_NO_SPACE = 41, ERR_NO_SUCH_FILE = 42, ERR_PORT = 43, ERR_PROC_ABORTED = 44, ERR_QUOTA = 45, ERR_READ_ONLY = 46, ERR_RMA_CONFLICT = 47, ERR_RMA_SYNC = 48, ERR_SERVICE = 49, ERR_SIZE = 50, ERR_SPAWN = 51, ERR_UNSUPPORTED_DATAREP = 52, ERR_UNSUPPORTED_OPERATION = 53, ERR_WIN = 54, ERR_SYSRESOURCE = 55, ERR_LASTCODE = 56;

    /** A mode of MPI-IO, which is not supported. */
    public static final int MODE_CREATE = 1, MODE_RDONLY = 2, MODE_WRONLY = 4, MODE_RDWR = 8, MODE_DELETE_ON_CLOSE = 16, MODE_UNIQUE_OPEN = 32, MODE_EXCL = 64, MODE_APPEND = 128, MODE_SEQUENTIAL = 256;

    /** A position or a layout in MPI-IO, which is not supported. */
    public static final int SEEK_SET = 0, SEEK_CUR = 1, SEEK_END = 2, DISPLACEMENT_CURRENT = -1, ORDER_C = 0, ORDER_FORTRAN = 1, DISTRIBUTE_BLOCK = 0, DISTRIBUTE_CYCLIC = 1, DISTRIBUTE_NONE = 2, DISTRIBUTE_DFLT_DARG = -1;
}
