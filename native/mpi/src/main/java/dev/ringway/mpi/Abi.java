package dev.ringway.mpi;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.ringway.natives.C;
import dev.ringway.natives.MissingLibraryException;
import dev.ringway.natives.NativeLibrary;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** The binary interfaces of MPI. They share function names, but not the size of a handle or any constant's value. */
enum Abi {
    /** A handle is a pointer, and a predefined one is the address of a variable. */
    OPEN_MPI("Open MPI's ABI", 1, 0, 1, "libmpi.so.40"),
    /** A handle is an {@code int}. Intel MPI, MVAPICH and Cray MPICH share it. */
    MPICH("MPICH's ABI", -1, 1, 1, "libmpi.so.12", "libmpich.so.12", "libmpi_cray.so.12"),
    /** That of MPI 5. A handle is a pointer, and a predefined one is a small number. */
    STANDARD("the standard ABI", 1, 0, 1024, "libmpi_abi.so.1");

    /** The most that {@code MPI_MAX_LIBRARY_VERSION_STRING} and {@code MPI_MAX_ERROR_STRING} are in any of them. */
    static final int MAX_TEXT_BYTES = 8192;

    final String title;
    final long inPlace;
    final long statusIgnore;
    final int threadSerialized;
    final int threadMultiple;

    // List.of returns an immutable list.
    @SuppressWarnings("ImmutableEnumChecker")
    final List<String> files;

    Abi(String title, long inPlace, long statusIgnore, int threadStep, String... files) {
        this.title = title;
        this.inPlace = inPlace;
        this.statusIgnore = statusIgnore;
        this.threadSerialized = 2 * threadStep;
        this.threadMultiple = threadStep == 1 ? 3 : 4 * threadStep;
        this.files = List.of(files);
    }

    int handleBytes() {
        return this == MPICH ? Integer.BYTES : Long.BYTES;
    }

    /** Identifies the ABI of a library by its symbols and its version query, because files get renamed. */
    static Abi of(NativeLibrary library) {
        if (library.has("MPI_Abi_get_version") && standardVersion(library) > 0) {
            return STANDARD;
        }
        if (library.has(Handle.COMM_WORLD.symbol)) {
            return OPEN_MPI;
        }
        // MPICH's mpi.h names this function, so every library of its ABI exports it.
        if (library.has("MPIR_Dup_fn")) {
            return MPICH;
        }
        throw new MissingLibraryException(
                library.path()
                        + " has neither Open MPI's ABI, nor MPICH's, nor the standard one; point RINGWAY_LIBRARY_PATH at an MPI that has");
    }

    /** Returns the major version of the standard ABI, which a library of another ABI gives as -1. */
    private static int standardVersion(NativeLibrary library) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment major = arena.allocate(JAVA_INT);
            int status =
                    (int) library.function("MPI_Abi_get_version", "i(pp)").invokeExact(major, arena.allocate(JAVA_INT));
            return status == 0 ? major.get(JAVA_INT, 0) : -1;
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }
}
