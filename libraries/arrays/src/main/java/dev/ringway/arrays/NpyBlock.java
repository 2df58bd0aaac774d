package dev.ringway.arrays;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ringway.Buffer;
import dev.ringway.arrays.internal.host.HostProcessor;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/** Moves one rank's block between memory and its places in a {@code .npy} file, and touches no other byte of it. */
final class NpyBlock {
    private static final int CHUNK_BYTES = 1 << 20;

    /** Does something with some of the block's bytes. */
    private interface Mover {
        /**
         * Gets the position of some bytes in the file's data, and their position among the block's bytes in the file's
         * order.
         */
        void move(long filePosition, long blockPosition, int bytes) throws IOException;
    }

    private NpyBlock() {}

    static void read(NpySource file, NpyHeader header, DistributedArray array) throws IOException {
        Layout layout = array.layout();
        int size = layout.type().byteSize();
        ValueLayout real = size / array.parts() == Float.BYTES ? JAVA_INT : JAVA_LONG;
        boolean transposes = header.fortran() && layout.dimensions() > 1;
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment chunk = arena.allocate(CHUNK_BYTES, 16);
            boolean onHost = array.processor() instanceof HostProcessor;
            MemorySegment block = onHost ? array.local().segment() : arena.allocate(layout.localCount() * size, 16);
            ColumnMajorIndex columnMajor = new ColumnMajorIndex(layout.ownBlock());
            forEachChunk(layout, transposes, (filePosition, blockPosition, bytes) -> {
                file.read(chunk.asByteBuffer().limit(bytes), header.dataStart() + filePosition);
                MemorySegment.copy(
                        chunk,
                        real.withOrder(header.order()),
                        0,
                        transposes ? chunk : block,
                        real,
                        transposes ? 0 : blockPosition,
                        bytes / real.byteSize());
                for (int at = 0; transposes && at < bytes; at += size) {
                    MemorySegment.copy(chunk, at, block, columnMajor.next() * size, size);
                }
            });
            if (!onHost) {
                array.setLocal(Buffer.of(block, layout.type()));
            }
        }
    }

    static void write(FileChannel file, long dataStart, DistributedArray array) throws IOException {
        Layout layout = array.layout();
        int size = layout.type().byteSize();
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment chunk = arena.allocate(CHUNK_BYTES, 16);
            forEachChunk(layout, false, (filePosition, blockPosition, bytes) -> {
                MemorySegment part = chunk.asSlice(0, bytes);
                array.processor()
                        .copy(array.local().slice(blockPosition / size, bytes / size), Buffer.of(part, layout.type()));
                writeFully(file, part.asByteBuffer(), dataStart + filePosition);
            });
        }
    }

    private static void forEachChunk(Layout layout, boolean reversed, Mover mover) throws IOException {
        Box block = reversed ? layout.ownBlock().reversed() : layout.ownBlock();
        Box whole = reversed ? Box.of(layout.shape()).reversed() : Box.of(layout.shape());
        int size = layout.type().byteSize();
        long run = block.runLength(whole);
        for (long done = 0; done < block.count(); done += run) {
            long start = block.indexIn(whole, done) * size;
            for (long at = 0; at < run * size; at += CHUNK_BYTES) {
                mover.move(start + at, done * size + at, (int) Math.min(CHUNK_BYTES, run * size - at));
            }
        }
    }

    static void writeFully(FileChannel file, ByteBuffer bytes, long position) throws IOException {
        while (bytes.hasRemaining()) {
            file.write(bytes, position + bytes.position());
        }
    }

    /** Gives the row-major index of each element of a box, taken in column-major order. */
    private static final class ColumnMajorIndex {
        private final long[] extents;
        private final long[] strides;
        private final long[] digits;
        private long index;

        ColumnMajorIndex(Box box) {
            extents = box.extents();
            strides = box.strides();
            digits = new long[extents.length];
        }

        long next() {
            long current = index;
            for (int axis = 0; axis < digits.length; axis++) {
                index += strides[axis];
                if (++digits[axis] < extents[axis]) {
                    break;
                }
                index -= extents[axis] * strides[axis];
                digits[axis] = 0;
            }
            return current;
        }
    }
}
