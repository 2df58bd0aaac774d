package mpjbuf;

/** Makes what the constructor of a {@link Buffer} takes. */
public final class BufferFactory {
    private BufferFactory() {}

    /** Does nothing, as there is no pool to choose. */
    public static void init(String poolingAlgorithm) {}

    /** {@return a token for memory of some size} */
    public static RawBuffer create(int size) {
        return () -> size;
    }

    /** Does nothing, as the garbage collector frees a buffer. */
    public static void destroy(RawBuffer buffer) {}
}
