package dev.ringway.arrays.internal.compute;

import dev.ringway.Buffer;
import dev.ringway.Collectives;
import dev.ringway.DataType;
import dev.ringway.Group;

/**
 * The CPU or a GPU. Work on it happens in the order of the calls, but may end after they return. Owned by one thread.
 */
public interface Processor extends AutoCloseable {
    /** Returns zeroed memory. */
    Allocation allocate(DataType type, long count);

    /** Returns zeroed host memory that kernels can write to. */
    default Allocation allocateOnHost(DataType type, long count) {
        return allocate(type, count);
    }

    /** Returns the same memory as another type. */
    Allocation view(Allocation memory, DataType type);

    Kernels kernels(DataType type);

    /** Returns the number of doubles in one of the accumulators that {@link Kernels} add to. */
    int accumulatorLength();

    /** Copies between two buffers of one size. A host buffer may be read or changed as soon as this returns. */
    void copy(Buffer from, Buffer to);

    /** Returns the calls of a group, in order with this processor's work. */
    Collectives collectives(Group group);

    /** Waits for the work so far. */
    void synchronize();

    @Override
    void close();
}
