package dev.ringway.natives;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Describes C's functions, strings and pointers to Java, on 64-bit Linux. */
@SuppressWarnings("restricted")
public final class C {
    /** The whole address space, so that a pointer held as a {@code long} can be followed without allocation. */
    public static final MemorySegment MEMORY = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    private static final Pattern SIGNATURE = Pattern.compile("([vbsilfdp])\\(([bsilfdp ]*)\\)");

    private C() {}

    /**
     * Reads a signature such as {@code i(pl l)}: the result, then the parameters, among which spaces mean nothing. The
     * letters are {@code v}oid, {@code b}yte, {@code s}hort, {@code i}nt, {@code l}ong, {@code f}loat, {@code d}ouble,
     * and {@code p} for a pointer passed as a {@link MemorySegment}. A pointer passed as {@code l} costs no allocation.
     */
    public static FunctionDescriptor signature(String text) {
        Matcher parts = SIGNATURE.matcher(text);
        if (!parts.matches()) {
            throw new IllegalArgumentException("not a signature: " + text);
        }
        MemoryLayout[] parameters = parts.group(2)
                .chars()
                .filter(letter -> letter != ' ')
                .mapToObj(C::layout)
                .toArray(MemoryLayout[]::new);
        int result = text.charAt(0);
        return result == 'v'
                ? FunctionDescriptor.ofVoid(parameters)
                : FunctionDescriptor.of(layout(result), parameters);
    }

    static ValueLayout layout(int letter) {
        return switch (letter) {
            case 'b' -> ValueLayout.JAVA_BYTE;
            case 's' -> ValueLayout.JAVA_SHORT;
            case 'i' -> ValueLayout.JAVA_INT;
            case 'l' -> ValueLayout.JAVA_LONG;
            case 'f' -> ValueLayout.JAVA_FLOAT;
            case 'd' -> ValueLayout.JAVA_DOUBLE;
            case 'p' -> ValueLayout.ADDRESS;
            default -> throw new IllegalArgumentException("not a C type: " + (char) letter);
        };
    }

    /** Returns a handle that calls through a function pointer, which it takes first, as a {@link MemorySegment}. */
    public static MethodHandle indirect(String signature, Linker.Option... options) {
        return Linker.nativeLinker().downcallHandle(signature(signature), options);
    }

    /**
     * Returns a pointer through which C calls a static method, for as long as an arena lives. The method must not
     * throw, as that ends the process.
     */
    public static MemorySegment callback(MethodHandles.Lookup lookup, String method, String signature, Arena arena) {
        FunctionDescriptor descriptor = signature(signature);
        try {
            MethodHandle target = lookup.findStatic(lookup.lookupClass(), method, descriptor.toMethodType());
            return Linker.nativeLinker().upcallStub(target, descriptor, arena);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.toString(), e);
        }
    }

    /** Returns the string at an address, or an empty one for a null pointer. */
    public static String string(long address) {
        return address == 0 ? "" : MEMORY.getString(address);
    }

    /** Returns a view of some bytes that C owns. */
    public static MemorySegment at(long address, long bytes) {
        return MEMORY.asSlice(address, bytes);
    }

    /** Passes on what {@code invokeExact} threw, which is never a checked exception: {@code throw C.rethrow(e)}. */
    public static RuntimeException rethrow(Throwable thrown) {
        if (thrown instanceof Error error) {
            throw error;
        }
        return thrown instanceof RuntimeException unchecked ? unchecked : new IllegalStateException(thrown);
    }
}
