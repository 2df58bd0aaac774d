package dev.ringway.ofi.binding;

/**
 * A range of memory that is to be registered.
 *
 * @param device the GPU's number, for GPU memory
 * @param dmabuf the descriptor of the dmabuf that holds the range, or -1
 * @param dmabufOffset where the range starts in it
 */
public record Memory(long address, long bytes, Kind kind, int device, int dmabuf, long dmabufOffset) {
    /** The kinds of memory. */
    public enum Kind {
        HOST(Fi.HMEM_SYSTEM),
        CUDA(Fi.HMEM_CUDA),
        ROCR(Fi.HMEM_ROCR);

        final int code;

        Kind(int code) {
            this.code = code;
        }
    }

    public static Memory host(long address, long bytes) {
        return new Memory(address, bytes, Kind.HOST, 0, -1, 0);
    }

    public long end() {
        return address + bytes;
    }

    public boolean holds(long start, long length) {
        return start >= address && length <= end() - start;
    }

    @Override
    public String toString() {
        return bytes + " bytes of " + (kind == Kind.HOST ? "host" : kind.name()) + " memory at 0x"
                + Long.toHexString(address) + (dmabuf < 0 ? "" : " (a dmabuf)");
    }
}
