package mpi;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;

/** The arithmetic of a user's {@link Op}. Override one of the two methods. Each sets {@code inOut = in op inOut}. */
public abstract class UserFunction {
    /** Makes a function. */
    public UserFunction() {}

    /** Combines items in arrays of the primitive that the datatype was made from. */
    public void call(Object inVec, Object inOutVec, int count, Datatype datatype) throws MPIException {
        throw new MPIException(MPI.ERR_OP, getClass().getName() + " must override the method call that takes arrays");
    }

    /** Combines items in byte buffers. Unless it is overridden, it copies them to arrays for the other method. */
    public void call(ByteBuffer in, ByteBuffer inOut, int count, Datatype datatype) throws MPIException {
        Primitive base = datatype.base;
        int length = in.capacity() / base.size;
        TypeMap map = TypeMap.of(base);
        Object inVec = Array.newInstance(base.componentType, length);
        Object inOutVec = Array.newInstance(base.componentType, length);
        MemoryRegion result = MemoryRegion.locate(inOutVec, 0, length, map);
        MemoryRegion given = MemoryRegion.locate(inOut, 0, length, map);
        MemoryRegion.locate(inVec, 0, length, map)
                .unpack(MemoryRegion.locate(in, 0, length, map).pack());
        result.unpack(given.pack());
        call(inVec, inOutVec, count, datatype);
        given.unpack(result.pack());
    }
}
