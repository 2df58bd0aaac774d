package mpi;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.lang.reflect.Array;
import org.jspecify.annotations.Nullable;

/**
 * A region of an {@code Object[]}. Its packed form is a stream of Java serialization, which is read under the JVM's
 * serial filter.
 *
 * <p>A probe learns only a message's length, but has to tell the number of objects. So the stream is padded to a length
 * that spells that number: the length's lowest five bits say how many bits the number has, and those bits come next.
 */
final class ObjectRegion extends Region {
    private static final int WIDTH_BITS = 5;
    private static final int MAX_OBJECTS = (1 << 24) - 1;

    private final @Nullable Object[] array;
    private final long origin;

    /** The caller's class loader, as the objects may be read on another thread. */
    private final @Nullable ClassLoader loader = Thread.currentThread().getContextClassLoader();

    private ObjectRegion(@Nullable Object[] array, long origin, long count, TypeMap map) {
        super(map, count);
        requireWithin(array.length, origin, count, map, 1);
        this.array = array;
        this.origin = origin;
    }

    static ObjectRegion locate(@Nullable Object buffer, int offset, long count, TypeMap map) {
        if (buffer instanceof Object[] array) {
            return new ObjectRegion(array, offset, count, map);
        }
        if (buffer != null || count > 0) {
            throw new MPIException(
                    MPI.ERR_BUFFER,
                    "the buffer of MPI.OBJECT must be an array of objects, not "
                            + (buffer == null ? null : "a " + buffer.getClass().getSimpleName()));
        }
        return new ObjectRegion(new Object[0], 0, count, map);
    }

    /** Returns the number of objects in a packed form of some length. */
    static int objectsIn(long length) {
        long width = length & ((1 << WIDTH_BITS) - 1);
        return (int) ((length >> WIDTH_BITS) & ((1L << width) - 1));
    }

    /** Returns the least length from a given one up that spells a number of objects. */
    static long paddedLength(long length, int objects) {
        int width = Integer.SIZE - Integer.numberOfLeadingZeros(objects);
        long spelling = (long) objects << WIDTH_BITS | width;
        return length + Math.floorMod(spelling - length, 1L << (WIDTH_BITS + width));
    }

    @Override
    ObjectRegion block(long displacement, long items) {
        return new ObjectRegion(array, origin + displacement * map.extent(), items, map);
    }

    @Override
    long room() {
        return array.length - origin;
    }

    /** Returns a new array of the program's own type. */
    Object newArray(int length) {
        return Array.newInstance(array.getClass().componentType(), length);
    }

    /** Returns the indices of the first objects, in the order of sending. */
    private int[] slots(int objects) {
        int[] slots = new int[objects];
        int next = 0;
        for (long item = origin; next < objects; item += map.extent()) {
            for (TypeMap.Run run : map.runs) {
                for (long i = 0; i < run.size() && next < objects; i++) {
                    slots[next++] = (int) (item + run.offset() + i / run.length() * run.stride() + i % run.length());
                }
            }
        }
        return slots;
    }

    @Override
    byte[] pack() {
        if (size() > MAX_OBJECTS) {
            throw new MPIException(
                    MPI.ERR_COUNT, "one call can send " + MAX_OBJECTS + " objects to a rank, not " + size());
        }
        if (size() == 0) {
            return new byte[0];
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            for (int slot : slots((int) size())) {
                out.writeObject(array[slot]);
            }
        } catch (IOException e) {
            throw new MPIException(MPI.ERR_TYPE, "an MPI.OBJECT cannot be serialized: " + e, e);
        }
        byte[] padded = allocate(paddedLength(bytes.size(), (int) size()));
        System.arraycopy(bytes.toByteArray(), 0, padded, 0, bytes.size());
        return padded;
    }

    @Override
    @SuppressWarnings("BanSerializableRead") // Only what a rank of the job has packed gets here.
    long unpack(byte[] packed) {
        int objects = objectsIn(packed.length);
        if (objects > size()) {
            throw new MPIException(
                    MPI.ERR_TRUNCATE, objects + " objects have arrived for a buffer that takes " + size());
        }
        if (objects == 0) {
            return 0;
        }
        try (ObjectInputStream in = new ProgramObjects(packed)) {
            for (int slot : slots(objects)) {
                Object object = in.readObject();
                if (object != null && !array.getClass().componentType().isInstance(object)) {
                    throw new MPIException(
                            MPI.ERR_TYPE,
                            "a " + object.getClass().getTypeName() + " has arrived for a "
                                    + array.getClass().getTypeName());
                }
                array[slot] = object;
            }
        } catch (IOException | ClassNotFoundException e) {
            throw new MPIException(MPI.ERR_TYPE, "an MPI.OBJECT cannot be deserialized: " + e, e);
        }
        return objects;
    }

    /** Finds classes where the program does, which may be below this library's class loader. */
    private final class ProgramObjects extends ObjectInputStream {
        ProgramObjects(byte[] packed) throws IOException {
            super(new ByteArrayInputStream(packed));
        }

        @Override
        protected Class<?> resolveClass(ObjectStreamClass described) throws IOException, ClassNotFoundException {
            ClassLoader ofArray = array.getClass().getClassLoader();
            try {
                return Class.forName(described.getName(), false, ofArray != null ? ofArray : loader);
            } catch (ClassNotFoundException e) {
                return super.resolveClass(described);
            }
        }
    }
}
