package mpjbuf;

/** Stands for the memory of a {@link Buffer}, which allocates its own. */
public interface RawBuffer {
    /** {@return the size that was asked for} */
    int getCapacity();
}
