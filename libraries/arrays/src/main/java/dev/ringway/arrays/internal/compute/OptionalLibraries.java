package dev.ringway.arrays.internal.compute;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.util.Objects.requireNonNullElse;

import dev.ringway.DataType;
import dev.ringway.natives.Library;
import dev.ringway.natives.MissingLibraryException;
import dev.ringway.natives.NativeLibrary;
import java.lang.System.Logger.Level;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What the bindings of BLAS, cuBLAS and FFTW share: the settings that turn them off, and scalars to pass by address.
 */
public final class OptionalLibraries {
    private static final MemorySegment FLOAT_ONE = Arena.global().allocateFrom(JAVA_FLOAT, 1, 0);
    private static final MemorySegment DOUBLE_ONE = Arena.global().allocateFrom(JAVA_DOUBLE, 1, 0);
    private static final MemorySegment ZERO = Arena.global().allocate(JAVA_DOUBLE, 2);

    private OptionalLibraries() {}

    /** Loads BLAS or cuBLAS, or returns null. */
    public static @Nullable NativeLibrary loadBlas(Library library) {
        return load("RINGWAY_BLAS", library, "dense products use Ringway's own kernels");
    }

    /**
     * Loads a library, or returns null if it is missing or a variable is {@code off}.
     *
     * @param otherwise says what happens without it
     */
    public static @Nullable NativeLibrary load(String variable, Library library, String otherwise) {
        String setting = requireNonNullElse(System.getenv(variable), "").strip().toLowerCase(Locale.ROOT);
        System.Logger log = System.getLogger("dev.ringway");
        if (setting.equals("off")) {
            return null;
        }
        if (!setting.isEmpty() && !setting.equals("auto")) {
            log.log(Level.WARNING, variable + " is \"" + setting + "\" but must be auto or off; taking it as auto");
        }
        try {
            return library.load(System::getenv);
        } catch (MissingLibraryException e) {
            log.log(Level.DEBUG, otherwise + ": " + e.getMessage());
            return null;
        }
    }

    /** Returns the address of a one of some type. */
    public static long one(DataType type) {
        return (type == DataType.FLOAT32 || type == DataType.COMPLEX64 ? FLOAT_ONE : DOUBLE_ONE).address();
    }

    /** Returns the address of a zero of any type. */
    public static long zero() {
        return ZERO.address();
    }
}
