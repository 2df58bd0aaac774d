package dev.ringway.natives;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.file.Path;

/** One loaded copy of a library. Its symbols are its own and its dependencies', whatever else the process holds. */
public final class NativeLibrary {
    private static final MethodHandle LACKING = findLacking();

    private final String title;
    private final long handle;
    private final Path path;

    NativeLibrary(String title, long handle) {
        this.title = title;
        this.handle = handle;
        this.path = Path.of(DynamicLinker.fileOf(handle));
    }

    public Path path() {
        return path;
    }

    public boolean has(String symbol) {
        return DynamicLinker.symbol(handle, symbol) != 0;
    }

    /**
     * Returns the address of a function or variable. A name such as {@code fi_getinfo@FABRIC_1.3} picks a version.
     *
     * @throws MissingLibraryException if there is none
     */
    public long address(String symbol) {
        long address = DynamicLinker.symbol(handle, symbol);
        if (address == 0) {
            throw lacking(symbol);
        }
        return address;
    }

    /**
     * Returns a handle on a function, whose signature is in the notation of {@link C#signature}. If the library lacks
     * the function, calling the handle throws {@link MissingLibraryException}; so a class of constants always
     * initialises.
     */
    public MethodHandle function(String name, String signature, Linker.Option... options) {
        return function(name, C.signature(signature), options);
    }

    /** Does the same for a function that takes a structure by value. */
    @SuppressWarnings("restricted")
    public MethodHandle function(String name, FunctionDescriptor descriptor, Linker.Option... options) {
        long address = DynamicLinker.symbol(handle, name);
        if (address != 0) {
            return Linker.nativeLinker().downcallHandle(MemorySegment.ofAddress(address), descriptor, options);
        }
        MethodType type = descriptor.toMethodType();
        MethodHandle thrower = MethodHandles.collectArguments(
                MethodHandles.throwException(type.returnType(), MissingLibraryException.class),
                0,
                MethodHandles.insertArguments(LACKING, 0, this, name));
        return MethodHandles.dropArguments(thrower, 0, type.parameterList());
    }

    private MissingLibraryException lacking(String symbol) {
        return new MissingLibraryException(title + " in " + path + " lacks " + symbol + "; install a newer release");
    }

    private static MethodHandle findLacking() {
        try {
            return MethodHandles.lookup()
                    .findVirtual(
                            NativeLibrary.class,
                            "lacking",
                            MethodType.methodType(MissingLibraryException.class, String.class));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.toString(), e);
        }
    }
}
