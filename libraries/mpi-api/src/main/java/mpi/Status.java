package mpi;

/** Describes a message that has been received or probed. */
public class Status implements Freeable {
    /** The rank that sent the message. */
    public int source = MPI.ANY_SOURCE;

    /** The tag that it was sent with. */
    public int tag = MPI.ANY_TAG;

    /** The place of its request in the array that was waited for or tested, or {@code MPI.UNDEFINED}. */
    public int index = MPI.UNDEFINED;

    /** The number of items, of primitives or objects, and of bytes. After a probe, an item is a primitive. */
    public int count, numEls, countInBytes;

    /** The size of the message, in which an object counts as one byte. */
    private long size;

    private boolean cancelled;

    /** Makes an empty status. */
    public Status() {}

    /** Describes a message that no receive has taken yet. */
    Status(dev.ringway.Status message) {
        boolean none = message.source() == dev.ringway.Group.NO_PEER;
        long elements =
                message.type() == Primitive.OBJECT.wireType ? ObjectRegion.objectsIn(message.count()) : message.count();
        source = none ? MPI.PROC_NULL : message.source();
        tag = none ? MPI.ANY_TAG : message.tag();
        size = elements * message.type().byteSize();
        numEls = narrow(elements);
        count = numEls;
        countInBytes = narrow(size);
    }

    /** Describes a message that has been received as items of a datatype. */
    Status(dev.ringway.Status message, TypeMap map) {
        this(message);
        if (map.size != message.type().byteSize()) {
            count = items(map);
        }
    }

    private static int narrow(long number) {
        return number < 0 || number > Integer.MAX_VALUE ? MPI.UNDEFINED : (int) number;
    }

    private int items(TypeMap map) {
        return map.size == 0 ? 0 : size % map.size == 0 ? narrow(size / map.size) : MPI.UNDEFINED;
    }

    /** {@return the number of items of a datatype, or {@code MPI.UNDEFINED} if it is not whole} */
    public int getCount(Datatype datatype) {
        return items(Datatype.mapOf(datatype));
    }

    /** {@return the number of primitives, or {@code MPI.UNDEFINED} if it is not whole} */
    public int getElements(Datatype datatype) {
        return narrow(getElementsX(datatype).getCount());
    }

    /** {@code MPI_Get_elements_x}. */
    public Count getElementsX(Datatype datatype) {
        long primitives = Datatype.mapOf(datatype).primitivesIn(size);
        return new Count(primitives < 0 ? MPI.UNDEFINED : primitives);
    }

    /** {@code MPI_Status_set_elements}. */
    public void setElements(Datatype datatype, int count) {
        setElementsX(datatype, new Count(count));
    }

    /** {@code MPI_Status_set_elements_x}. */
    public void setElementsX(Datatype datatype, Count count) {
        size = Datatype.mapOf(datatype).bytesOf(count.getCount());
    }

    /** {@code MPI_Test_cancelled}. */
    public boolean isCancelled() {
        return cancelled;
    }

    /** {@code MPI_Status_set_cancelled}. */
    public void setCancelled(boolean flag) {
        cancelled = flag;
    }

    /** {@return {@link #source}} */
    public int getSource() {
        return source;
    }

    /** {@return {@link #tag}} */
    public int getTag() {
        return tag;
    }

    /** {@return {@code MPI.SUCCESS}, as a call that fails throws} */
    public int getError() {
        return MPI.SUCCESS;
    }

    /** {@return {@link #index}} */
    public int getIndex() {
        return index;
    }

    /** The same as {@link #getCount}. */
    public int Get_count(Datatype datatype) {
        return getCount(datatype);
    }

    /** The same as {@link #getElements}. */
    public int Get_elements(Datatype datatype) {
        return getElements(datatype);
    }

    /** The same as {@link #isCancelled}. */
    public boolean Test_cancelled() {
        return cancelled;
    }

    /** Does nothing, as a status holds no resource. */
    @Override
    public void free() {}
}
