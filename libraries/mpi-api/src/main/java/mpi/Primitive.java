package mpi;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_CHAR_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.ringway.Buffer;
import dev.ringway.DataType;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import org.jspecify.annotations.Nullable;

/** What datatypes are made of, and the type of Ringway's in which each travels. */
enum Primitive {
    BYTE(DataType.INT8, byte.class),
    CHAR(DataType.INT16, char.class),
    SHORT(DataType.INT16, short.class),
    BOOLEAN(DataType.BOOL, boolean.class),
    INT(DataType.INT32, int.class),
    LONG(DataType.INT64, long.class),
    FLOAT(DataType.FLOAT32, float.class),
    DOUBLE(DataType.FLOAT64, double.class),
    FLOAT_COMPLEX(DataType.COMPLEX64, float.class),
    DOUBLE_COMPLEX(DataType.COMPLEX128, double.class),

    /** A slot of an {@code Object[]}, which counts as one byte. Nothing else travels as {@code UINT8}. */
    OBJECT(DataType.UINT8, Object.class);

    final DataType wireType;
    final Class<?> componentType;
    final int size;

    Primitive(DataType wireType, Class<?> componentType) {
        this.wireType = wireType;
        this.componentType = componentType;
        this.size = wireType.byteSize();
    }

    /** Returns what an array or an NIO buffer holds, or null if it is neither or holds objects. */
    static @Nullable Primitive heldBy(Object memory) {
        if (memory instanceof double[] || memory instanceof DoubleBuffer) {
            return DOUBLE;
        } else if (memory instanceof int[] || memory instanceof IntBuffer) {
            return INT;
        } else if (memory instanceof byte[] || memory instanceof ByteBuffer) {
            return BYTE;
        } else if (memory instanceof float[] || memory instanceof FloatBuffer) {
            return FLOAT;
        } else if (memory instanceof long[] || memory instanceof LongBuffer) {
            return LONG;
        } else if (memory instanceof char[] || memory instanceof CharBuffer) {
            return CHAR;
        } else if (memory instanceof short[] || memory instanceof ShortBuffer) {
            return SHORT;
        }
        return memory instanceof boolean[] ? BOOLEAN : null;
    }

    /** Returns a buffer over an array of this primitive, or null for anything else or if Ringway cannot wrap it. */
    @Nullable
    Buffer wrap(Object array) {
        if (array instanceof double[] doubles) {
            return this == DOUBLE ? Buffer.of(doubles) : null;
        } else if (array instanceof int[] ints) {
            return this == INT ? Buffer.of(ints) : null;
        } else if (array instanceof byte[] bytes) {
            return this == BYTE ? Buffer.of(bytes) : null;
        } else if (array instanceof float[] floats) {
            return this == FLOAT ? Buffer.of(floats) : null;
        } else if (array instanceof long[] longs) {
            return this == LONG ? Buffer.of(longs) : null;
        } else if (array instanceof short[] shorts) {
            return this == SHORT ? Buffer.of(shorts) : null;
        }
        return this == BOOLEAN && array instanceof boolean[] booleans ? Buffer.of(booleans) : null;
    }

    boolean isFloating() {
        return this == FLOAT || this == DOUBLE;
    }

    boolean isInteger() {
        return wireType.isInteger() && this != OBJECT;
    }

    long getInteger(MemorySegment memory, long at) {
        return switch (this) {
            case CHAR -> memory.get(JAVA_CHAR_UNALIGNED, at);
            case SHORT -> memory.get(JAVA_SHORT_UNALIGNED, at);
            case INT -> memory.get(JAVA_INT_UNALIGNED, at);
            case LONG -> memory.get(JAVA_LONG_UNALIGNED, at);
            default -> memory.get(JAVA_BYTE, at);
        };
    }

    void setInteger(MemorySegment memory, long at, long value) {
        switch (this) {
            case CHAR, SHORT -> memory.set(JAVA_SHORT_UNALIGNED, at, (short) value);
            case INT -> memory.set(JAVA_INT_UNALIGNED, at, (int) value);
            case LONG -> memory.set(JAVA_LONG_UNALIGNED, at, value);
            default -> memory.set(JAVA_BYTE, at, (byte) value);
        }
    }

    double getFloating(MemorySegment memory, long at) {
        return this == FLOAT ? memory.get(JAVA_FLOAT_UNALIGNED, at) : memory.get(JAVA_DOUBLE_UNALIGNED, at);
    }

    void setFloating(MemorySegment memory, long at, double value) {
        if (this == FLOAT) {
            memory.set(JAVA_FLOAT_UNALIGNED, at, (float) value);
        } else {
            memory.set(JAVA_DOUBLE_UNALIGNED, at, value);
        }
    }
}
