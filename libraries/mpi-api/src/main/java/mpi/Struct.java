package mpi;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The layout of a record in a byte buffer, and its datatype. A subclass adds its fields in order, and has a subclass of
 * {@link Data} that reads and writes them. No padding comes between fields unless {@link #setOffset} asks for it.
 */
@SuppressWarnings({"TypeParameterUnusedInFormals", "unchecked"}) // The signatures are Open MPI's.
public abstract class Struct {
    private record Field(Datatype type, int offset, int length) {}

    private static final ByteBuffer NO_RECORD = ByteBuffer.allocate(0);

    private final List<Field> fields = new ArrayList<>();
    private int end;
    private @Nullable Datatype type;
    private int extent;

    /** Makes a layout without fields. */
    public Struct() {}

    /** {@return the datatype} No field can be added afterwards. */
    public final synchronized Datatype getType() {
        if (type == null) {
            type = Datatype.createStruct(
                    fields.stream().mapToInt(Field::length).toArray(),
                    fields.stream().mapToInt(Field::offset).toArray(),
                    fields.stream().map(Field::type).toArray(Datatype[]::new));
            extent = type.getExtent();
        }
        return type;
    }

    /** {@return the bytes from one record to the next} */
    public final int getExtent() {
        var _ = getType();
        return extent;
    }

    /** {@return a new instance of the subclass of {@link Data}} */
    protected abstract Data newData();

    private <T extends Data> T viewAt(ByteBuffer buffer, int offset) {
        Data data = newData();
        data.buffer = buffer;
        data.offset = offset;
        return (T) data;
    }

    /** {@return a view of the first record in a buffer} */
    public final <T extends Data> T getData(ByteBuffer buffer) {
        return getData(buffer, 0);
    }

    /** {@return a view of a record in a buffer} */
    public final <T extends Data> T getData(ByteBuffer buffer, int index) {
        return viewAt(buffer, index * getExtent());
    }

    /** {@return a view of the first record in an array} */
    public final <T extends Data> T getData(byte[] array) {
        return getData(array, 0);
    }

    /** {@return a view of a record in an array} */
    public final <T extends Data> T getData(byte[] array, int index) {
        return getData(MPI.slice(array, 0), index);
    }

    /** {@return this layout, whose next field is at an offset in bytes} */
    public final Struct setOffset(int offset) {
        if (offset < end) {
            throw new MPIException(MPI.ERR_ARG, "the offset " + offset + " lies in the fields, which end at " + end);
        }
        end = offset;
        return this;
    }

    /** {@return the offset of a new field of one byte} */
    public final int addByte() {
        return addByte(1);
    }

    /** {@return the offset of a new field that is an array of bytes} */
    public final int addByte(int length) {
        return addData(MPI.BYTE, length);
    }

    /** {@return the offset of a new field of one char} */
    public final int addChar() {
        return addChar(1);
    }

    /** {@return the offset of a new field that is an array of chars} */
    public final int addChar(int length) {
        return addData(MPI.CHAR, length);
    }

    /** {@return the offset of a new field of one short} */
    public final int addShort() {
        return addShort(1);
    }

    /** {@return the offset of a new field that is an array of shorts} */
    public final int addShort(int length) {
        return addData(MPI.SHORT, length);
    }

    /** {@return the offset of a new field of one int} */
    public final int addInt() {
        return addInt(1);
    }

    /** {@return the offset of a new field that is an array of ints} */
    public final int addInt(int length) {
        return addData(MPI.INT, length);
    }

    /** {@return the offset of a new field of one long} */
    public final int addLong() {
        return addLong(1);
    }

    /** {@return the offset of a new field that is an array of longs} */
    public final int addLong(int length) {
        return addData(MPI.LONG, length);
    }

    /** {@return the offset of a new field of one float} */
    public final int addFloat() {
        return addFloat(1);
    }

    /** {@return the offset of a new field that is an array of floats} */
    public final int addFloat(int length) {
        return addData(MPI.FLOAT, length);
    }

    /** {@return the offset of a new field of one double} */
    public final int addDouble() {
        return addDouble(1);
    }

    /** {@return the offset of a new field that is an array of doubles} */
    public final int addDouble(int length) {
        return addData(MPI.DOUBLE, length);
    }

    /** {@return the offset of a new field of one record} */
    public final int addStruct(Struct struct) {
        return addStruct(struct, 1);
    }

    /** {@return the offset of a new field that is an array of records} */
    public final int addStruct(Struct struct, int length) {
        return addData(struct.getType(), length);
    }

    /** {@return the offset of a new field of one item of a datatype} */
    public final int addData(Datatype fieldType) {
        return addData(fieldType, 1);
    }

    /** {@return the offset of a new field that is an array of items of a datatype} */
    public final synchronized int addData(Datatype fieldType, int length) {
        if (type != null) {
            throw new MPIException(MPI.ERR_TYPE, "no field can be added to a Struct that has been used");
        }
        int offset = end;
        end = Math.toIntExact(offset + Datatype.mapOf(fieldType).extent() * length);
        fields.add(new Field(fieldType, offset, length));
        return offset;
    }

    /** A view of one record. A field is named by the offset that adding it returned. */
    @SuppressWarnings("ClassCanBeStatic") // Open MPI's is an inner class.
    public abstract class Data {
        private ByteBuffer buffer = NO_RECORD;
        private int offset;

        /** Makes a view, which {@code getData} then points at a record. */
        public Data() {}

        /** {@return the memory from this record on} */
        public final ByteBuffer getBuffer() {
            return MPI.slice(buffer, offset);
        }

        /** {@return a field} */
        protected final byte getByte(int field) {
            return getByte(field, 0);
        }

        /** {@return an element of a field that is an array} */
        protected final byte getByte(int field, int index) {
            return buffer.get(offset + field + index);
        }

        /** Sets a field. */
        protected final void putByte(int field, byte v) {
            putByte(field, 0, v);
        }

        /** Sets an element of a field that is an array. */
        protected final void putByte(int field, int index, byte v) {
            buffer.put(offset + field + index, v);
        }

        /** {@return a field} */
        protected final char getChar(int field) {
            return getChar(field, 0);
        }

        /** {@return an element of a field that is an array} */
        protected final char getChar(int field, int index) {
            return buffer.getChar(offset + field + index * Character.BYTES);
        }

        /** Sets a field. */
        protected final void putChar(int field, char v) {
            putChar(field, 0, v);
        }

        /** Sets an element of a field that is an array. */
        protected final void putChar(int field, int index, char v) {
            buffer.putChar(offset + field + index * Character.BYTES, v);
        }

        /** {@return a field} */
        protected final short getShort(int field) {
            return getShort(field, 0);
        }

        /** {@return an element of a field that is an array} */
        protected final short getShort(int field, int index) {
            return buffer.getShort(offset + field + index * Short.BYTES);
        }

        /** Sets a field. */
        protected final void putShort(int field, short v) {
            putShort(field, 0, v);
        }

        /** Sets an element of a field that is an array. */
        protected final void putShort(int field, int index, short v) {
            buffer.putShort(offset + field + index * Short.BYTES, v);
        }

        /** {@return a field} */
        protected final int getInt(int field) {
            return getInt(field, 0);
        }

        /** {@return an element of a field that is an array} */
        protected final int getInt(int field, int index) {
            return buffer.getInt(offset + field + index * Integer.BYTES);
        }

        /** Sets a field. */
        protected final void putInt(int field, int v) {
            putInt(field, 0, v);
        }

        /** Sets an element of a field that is an array. */
        protected final void putInt(int field, int index, int v) {
            buffer.putInt(offset + field + index * Integer.BYTES, v);
        }

        /** {@return a field} */
        protected final long getLong(int field) {
            return getLong(field, 0);
        }

        /** {@return an element of a field that is an array} */
        protected final long getLong(int field, int index) {
            return buffer.getLong(offset + field + index * Long.BYTES);
        }

        /** Sets a field. */
        protected final void putLong(int field, long v) {
            putLong(field, 0, v);
        }

        /** Sets an element of a field that is an array. */
        protected final void putLong(int field, int index, long v) {
            buffer.putLong(offset + field + index * Long.BYTES, v);
        }

        /** {@return a field} */
        protected final float getFloat(int field) {
            return getFloat(field, 0);
        }

        /** {@return an element of a field that is an array} */
        protected final float getFloat(int field, int index) {
            return buffer.getFloat(offset + field + index * Float.BYTES);
        }

        /** Sets a field. */
        protected final void putFloat(int field, float v) {
            putFloat(field, 0, v);
        }

        /** Sets an element of a field that is an array. */
        protected final void putFloat(int field, int index, float v) {
            buffer.putFloat(offset + field + index * Float.BYTES, v);
        }

        /** {@return a field} */
        protected final double getDouble(int field) {
            return getDouble(field, 0);
        }

        /** {@return an element of a field that is an array} */
        protected final double getDouble(int field, int index) {
            return buffer.getDouble(offset + field + index * Double.BYTES);
        }

        /** Sets a field. */
        protected final void putDouble(int field, double v) {
            putDouble(field, 0, v);
        }

        /** Sets an element of a field that is an array. */
        protected final void putDouble(int field, int index, double v) {
            buffer.putDouble(offset + field + index * Double.BYTES, v);
        }

        /** {@return a view of a field that is a record} */
        protected final <S extends Struct, D extends Data> D getData(S struct, int field) {
            return getData(struct, field, 0);
        }

        /** {@return a view of an element of a field that is an array of records} */
        protected final <S extends Struct, D extends Data> D getData(S struct, int field, int index) {
            return ((Struct) struct).viewAt(buffer, offset + field + index * struct.getExtent());
        }

        /** {@return the memory from a field on} */
        protected final ByteBuffer getBuffer(Datatype fieldType, int field) {
            return MPI.slice(buffer, offset + field);
        }

        /** {@return the memory from an element of a field on} */
        protected final ByteBuffer getBuffer(Datatype fieldType, int field, int index) {
            return getBuffer(
                    fieldType, field + index * (int) Datatype.mapOf(fieldType).extent());
        }
    }
}
