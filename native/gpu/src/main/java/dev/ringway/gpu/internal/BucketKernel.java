package dev.ringway.gpu.internal;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import dev.ringway.gpu.Device;
import dev.ringway.gpu.GpuBuffer;
import dev.ringway.gpu.GpuStream;
import dev.ringway.gpu.Kernel;
import dev.ringway.spi.Call;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Copies the buffers of a {@link Bucket} to one piece of memory, and back. Owned by the holder of the communicator. */
final class BucketKernel {
    /** The table is a parameter of the kernel, so it needs no memory of its own, and those may have 4 KiB in all. */
    private static final int MAX_PIECES = 240;

    static final String SOURCE = """
            struct Piece { char *address; unsigned at, bytes; };
            struct Table { Piece pieces[%d]; };

            extern "C" __global__ void copy_pieces(Table table, char *bucket, int packs) {
              Piece piece = table.pieces[blockIdx.x];
              char *to = packs ? bucket + piece.at : piece.address, *from = packs ? piece.address : bucket + piece.at;
              if (((unsigned long long) to | (unsigned long long) from | piece.bytes) & 3) {
                for (unsigned i = threadIdx.x; i < piece.bytes; i += blockDim.x) to[i] = from[i];
              } else {
                for (unsigned i = threadIdx.x; i < piece.bytes / 4; i += blockDim.x) ((int *) to)[i] = ((int *) from)[i];
              }
            }
            """.formatted(MAX_PIECES);

    private static final long PIECE_BYTES = 16;
    private static final int THREADS = 128;

    private final Device device;
    private final MemorySegment table = Arena.ofAuto().allocate(MAX_PIECES * PIECE_BYTES, PIECE_BYTES);
    private @Nullable Kernel kernel;

    BucketKernel(Device device) {
        this.device = device;
    }

    void pack(Bucket bucket, GpuBuffer packed, GpuStream stream) {
        copy(bucket.calls(), packed.address(), true, stream);
    }

    void unpack(Bucket bucket, GpuBuffer packed, GpuStream stream) {
        copy(bucket.calls(), packed.address(), false, stream);
    }

    private void copy(List<Call> calls, long packed, boolean packs, GpuStream stream) {
        if (kernel == null) {
            kernel = device.compile(SOURCE).kernel("copy_pieces").block(THREADS, 1, 1);
        }
        long start = packed;
        for (int first = 0; first < calls.size(); first += MAX_PIECES) {
            int pieces = Math.min(MAX_PIECES, calls.size() - first);
            int at = 0;
            for (int i = 0; i < pieces; i++) {
                Call call = calls.get(first + i);
                GpuBuffer buffer = (GpuBuffer) requireNonNull(packs && call.in() != null ? call.in() : call.out());
                int bytes = (int) buffer.count() * buffer.type().byteSize();
                stream.uses(buffer);
                table.set(JAVA_LONG, i * PIECE_BYTES, buffer.address());
                table.set(JAVA_INT, i * PIECE_BYTES + 8, at);
                table.set(JAVA_INT, i * PIECE_BYTES + 12, bytes);
                at += bytes;
            }
            kernel.grid(pieces, 1, 1)
                    .set(0, table)
                    .set(1, start)
                    .set(2, packs ? 1 : 0)
                    .launch(stream);
            start += at;
        }
    }
}
