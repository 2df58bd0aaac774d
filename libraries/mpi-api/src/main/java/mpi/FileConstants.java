package mpi;

/** The constants of {@link MPI} that only MPI-IO would use. */
abstract class FileConstants {
    /** A mode of MPI-IO, which is not supported. */
    public static final int MODE_CREATE = 1,
            MODE_RDONLY = 2,
            MODE_WRONLY = 4,
            MODE_RDWR = 8,
            MODE_DELETE_ON_CLOSE = 16,
            MODE_UNIQUE_OPEN = 32,
            MODE_EXCL = 64,
            MODE_APPEND = 128,
            MODE_SEQUENTIAL = 256;

    /** A position or a layout in MPI-IO, which is not supported. */
    public static final int SEEK_SET = 0,
            SEEK_CUR = 1,
            SEEK_END = 2,
            DISPLACEMENT_CURRENT = -1,
            ORDER_C = 0,
            ORDER_FORTRAN = 1,
            DISTRIBUTE_BLOCK = 0,
            DISTRIBUTE_CYCLIC = 1,
            DISTRIBUTE_NONE = 2,
            DISTRIBUTE_DFLT_DARG = -1;
}
