package dev.ringway.gpu;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.ringway.DataType;
import dev.ringway.internal.support.Log;
import dev.ringway.natives.C;
import dev.ringway.natives.Libc;
import dev.ringway.natives.Struct;
import dev.ringway.spi.Accelerator.Platform;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Shares device memory with other array libraries in this process, without a copy, through DLPack's {@code
 * DLManagedTensorVersioned} of major version 1 or the older {@code DLManagedTensor}. The structures carry no stream, so
 * the producer's work on the memory must have ended, or the consumer must use the same stream.
 */
public final class Dlpack {
    /** Which structure an address points to. */
    public enum Form {
        /** {@code DLManagedTensorVersioned}, which Python keeps in a capsule named {@code dltensor_versioned}. */
        VERSIONED,
        /** {@code DLManagedTensor}, which Python keeps in a capsule named {@code dltensor}. */
        LEGACY
    }

    static final int CUDA = 2;
    static final int ROCM = 10;
    static final long READ_ONLY = 1;

    private static final List<String> TENSOR = List.of(
            "p dl_tensor.data",
            "i dl_tensor.device.device_type",
            "i dl_tensor.device.device_id",
            "i dl_tensor.ndim",
            "b dl_tensor.dtype.code",
            "b dl_tensor.dtype.bits",
            "s dl_tensor.dtype.lanes",
            "p dl_tensor.shape",
            "p dl_tensor.strides",
            "l dl_tensor.byte_offset");

    private static final Struct VERSIONED = new Struct(Stream.concat(
                    Stream.of("i version.major", "i version.minor", "p manager_ctx", "p deleter", "l flags"),
                    TENSOR.stream())
            .toArray(String[]::new));
    private static final Struct LEGACY =
            new Struct(Stream.concat(TENSOR.stream(), Stream.of("p manager_ctx", "p deleter"))
                    .toArray(String[]::new));

    private static final Map<Long, Lifetime> EXPORTED = new ConcurrentHashMap<>();
    private static final MemorySegment DELETER = C.callback(MethodHandles.lookup(), "delete", "v(l)", Arena.global());
    private static final MethodHandle FOREIGN_DELETER = C.indirect("v(l)");

    private Dlpack() {}

    static Struct layoutOf(Form form) {
        return form == Form.VERSIONED ? VERSIONED : LEGACY;
    }

    /** Returns the {@code DLDataTypeCode} of a type. */
    static int codeOf(DataType type) {
        return switch (type) {
            case INT8, INT16, INT32, INT64 -> 0;
            case UINT8, UINT32, UINT64 -> 1;
            case FLOAT16, FLOAT32, FLOAT64 -> 2;
            case BFLOAT16 -> 4;
            case COMPLEX64, COMPLEX128 -> 5;
            case BOOL -> 6;
            case FLOAT8_E4M3 -> 10;
            case FLOAT8_E5M2 -> 12;
        };
    }

    /**
     * {@return the address of a new tensor over a buffer} The memory lives until the buffer has been closed and the
     * consumer has called the tensor's deleter, in either order.
     *
     * @param form the structure to make
     * @param buffer the elements, in row-major order
     * @param shape extents whose product is the count; with none, the tensor has one dimension
     */
    public static long export(Form form, GpuBuffer buffer, long... shape) {
        long[] extents = shape.length == 0 ? new long[] {buffer.count()} : shape.clone();
        if (productOf(extents) != buffer.count()) {
            throw new IllegalArgumentException("the shape " + Arrays.toString(extents) + " does not fit " + buffer);
        }
        long data = buffer.address();
        buffer.lifetime.hold();
        Struct layout = layoutOf(form);
        long listBytes = (long) extents.length * Long.BYTES;
        long address = Libc.calloc(layout.size() + 2 * listBytes);
        MemorySegment tensor = C.at(address, layout.size() + 2 * listBytes);
        if (form == Form.VERSIONED) {
            tensor.set(JAVA_INT, layout.offset("version.major"), 1);
            tensor.set(JAVA_INT, layout.offset("version.minor"), 1);
        }
        tensor.set(JAVA_LONG, layout.offset("deleter"), DELETER.address());
        tensor.set(JAVA_LONG, layout.offset("dl_tensor.data"), data);
        tensor.set(JAVA_INT, layout.offset("dl_tensor.device.device_type"), Driver.IS_CUDA ? CUDA : ROCM);
        tensor.set(
                JAVA_INT,
                layout.offset("dl_tensor.device.device_id"),
                buffer.device().index());
        tensor.set(JAVA_INT, layout.offset("dl_tensor.ndim"), extents.length);
        tensor.set(JAVA_BYTE, layout.offset("dl_tensor.dtype.code"), (byte) codeOf(buffer.type()));
        tensor.set(JAVA_BYTE, layout.offset("dl_tensor.dtype.bits"), (byte)
                (Byte.SIZE * buffer.type().byteSize()));
        tensor.set(JAVA_SHORT, layout.offset("dl_tensor.dtype.lanes"), (short) 1);
        tensor.set(JAVA_LONG, layout.offset("dl_tensor.shape"), address + layout.size());
        tensor.set(JAVA_LONG, layout.offset("dl_tensor.strides"), address + layout.size() + listBytes);
        MemorySegment.copy(extents, 0, tensor, JAVA_LONG, layout.size(), extents.length);
        MemorySegment.copy(stridesOf(extents), 0, tensor, JAVA_LONG, layout.size() + listBytes, extents.length);
        EXPORTED.put(address, buffer.lifetime);
        return address;
    }

    @SuppressWarnings("unused") // Called from C.
    private static void delete(long tensor) {
        try {
            Lifetime lifetime = EXPORTED.remove(tensor);
            if (lifetime != null) {
                Libc.free(tensor);
                lifetime.release();
            }
        } catch (RuntimeException | Error e) {
            Log.warn("cannot free the memory of a DLPack tensor", e);
        }
    }

    /**
     * {@return a buffer that takes over a tensor, with its elements in row-major order} Closing it calls the tensor's
     * deleter. If this throws, the tensor is still the caller's.
     *
     * @param form the structure that the address points to
     * @param address a tensor that nobody else will delete
     * @throws IllegalArgumentException if it is not on a GPU, not contiguous, read-only, or of a type that Ringway
     *     lacks
     */
    public static GpuBuffer adopt(Form form, long address) {
        long[] extents = shapeOf(form, address);
        Struct layout = layoutOf(form);
        MemorySegment tensor = C.at(address, layout.size());
        if (form == Form.VERSIONED && (tensor.get(JAVA_LONG, layout.offset("flags")) & READ_ONLY) != 0) {
            throw new IllegalArgumentException("the tensor is read-only; export a copy");
        }
        int kind = tensor.get(JAVA_INT, layout.offset("dl_tensor.device.device_type"));
        if (kind != (Device.of(0).platform() == Platform.CUDA ? CUDA : ROCM)) {
            throw new IllegalArgumentException(
                    "the tensor is on DLDeviceType " + kind + ", not on a GPU of " + Driver.PLATFORM);
        }
        long count = productOf(extents);
        long strides = tensor.get(JAVA_LONG, layout.offset("dl_tensor.strides"));
        long[] packed = stridesOf(extents);
        for (int axis = 0; strides != 0 && count > 0 && axis < extents.length; axis++) {
            if (extents[axis] > 1 && C.MEMORY.get(JAVA_LONG, strides + (long) axis * Long.BYTES) != packed[axis]) {
                throw new IllegalArgumentException(
                        "the tensor is not contiguous along axis " + axis + "; export a copy that is");
            }
        }
        long data = tensor.get(JAVA_LONG, layout.offset("dl_tensor.data"))
                + tensor.get(JAVA_LONG, layout.offset("dl_tensor.byte_offset"));
        long deleter = tensor.get(JAVA_LONG, layout.offset("deleter"));
        return Device.of(tensor.get(JAVA_INT, layout.offset("dl_tensor.device.device_id")))
                .adopt(data, typeOf(tensor, layout), count, () -> callDeleter(deleter, address));
    }

    /**
     * {@return the extents of a tensor}
     *
     * @param form the structure that the address points to
     * @param address a tensor that has not been deleted
     */
    public static long[] shapeOf(Form form, long address) {
        if (address == 0) {
            throw new IllegalArgumentException("the tensor's address is null");
        }
        Struct layout = layoutOf(form);
        MemorySegment tensor = C.at(address, layout.size());
        if (form == Form.VERSIONED && tensor.get(JAVA_INT, 0) != 1) {
            throw new IllegalArgumentException(
                    "the tensor has DLPack's major version " + tensor.get(JAVA_INT, 0) + ", not 1");
        }
        long dimensions = tensor.get(JAVA_INT, layout.offset("dl_tensor.ndim"));
        return C.at(tensor.get(JAVA_LONG, layout.offset("dl_tensor.shape")), dimensions * Long.BYTES)
                .toArray(JAVA_LONG);
    }

    private static DataType typeOf(MemorySegment tensor, Struct layout) {
        int code = tensor.get(JAVA_BYTE, layout.offset("dl_tensor.dtype.code"));
        int bits = Byte.toUnsignedInt(tensor.get(JAVA_BYTE, layout.offset("dl_tensor.dtype.bits")));
        int lanes = tensor.get(JAVA_SHORT, layout.offset("dl_tensor.dtype.lanes"));
        return Stream.of(DataType.values())
                .filter(type -> codeOf(type) == code && Byte.SIZE * type.byteSize() == bits && lanes == 1)
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "no DataType has DLPack's code " + code + " with " + bits + " bits and " + lanes + " lanes"));
    }

    private static void callDeleter(long deleter, long tensor) {
        try {
            if (deleter != 0) {
                FOREIGN_DELETER.invokeExact(MemorySegment.ofAddress(deleter), tensor);
            }
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }

    /** Returns the number of elements, or -1 if the extents make none. */
    private static long productOf(long[] extents) {
        long product = 1;
        for (long extent : extents) {
            if (extent < 0 || Math.multiplyHigh(product, extent) != 0 || product * extent < 0) {
                return -1;
            }
            product *= extent;
        }
        return product;
    }

    private static long[] stridesOf(long[] extents) {
        long[] strides = new long[extents.length];
        for (int axis = extents.length - 1; axis >= 0; axis--) {
            strides[axis] = axis == extents.length - 1 ? 1 : strides[axis + 1] * extents[axis + 1];
        }
        return strides;
    }
}
