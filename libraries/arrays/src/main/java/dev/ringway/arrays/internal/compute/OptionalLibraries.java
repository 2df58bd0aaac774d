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
 * What the BLAS and cuBLAS bindings share: the setting that turns them off, and the scalars that they take by address.
 */
public final class BlasSetting {
    private static final MemorySegment FLOAT_ONE = Arena.global().allocateFrom(JAVA_FLOAT, 1, 0);
    private static final MemorySegment DOUBLE_ONE = Arena.global().allocateFrom(JAVA_DOUBLE, 1, 0);
    private static final MemorySegment ZERO = Arena.global().allocate(JAVA_DOUBLE, 2);

    private BlasSetting() {}

    /** Loads a library, or returns null if it is missing or {@code RINGWAY_BLAS} is {@code off}. */
    public static @Nullable NativeLibrary load(Library library) {
        String setting =
                requireNonNullElse(System.getenv("RINGWAY_BLAS"), "").strip().toLowerCase(Locale.ROOT);
        System.Logger log = System.getLogger("dev.ringway");
        if (setting.equals("off")) {
            return null;
        }
        if (!setting.isEmpty() && !setting.equals("auto")) {
            log.log(Level.WARNING, "RINGWAY_BLAS is \"" + setting + "\" but must be auto or off; taking it as auto");
        }
        try {
            return library.load(System::getenv);
        } catch (MissingLibraryException e) {
            log.log(Level.DEBUG, "dense products use Ringway's own kernels: " + e.getMessage());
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
