package dev.ringway.natives.backend;

import static java.util.Objects.requireNonNull;

import dev.ringway.Blocks;
import dev.ringway.Buffer;
import dev.ringway.internal.memory.HostBuffer;
import dev.ringway.natives.C;
import dev.ringway.natives.Libc;
import dev.ringway.spi.DeviceBuffer;
import dev.ringway.spi.DeviceStream;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A call's input or output at an address that a library can use: its own if it can, and otherwise that of a packed copy
 * in the same kind of memory. It is reused for each call, and owned by its {@link Operands}.
 */
final class Operand {
    /** More scratch memory than this is freed after each call. */
    private static final long MAX_KEPT_BYTES = 256 << 20;

    private long scratch;
    private long capacity = -1;
    private @Nullable DeviceBuffer deviceScratch;

    /** All scratch memory on the GPU. None is freed before the end, as peers may have it mapped. */
    private final List<DeviceBuffer> deviceScratches = new ArrayList<>();

    private @Nullable Buffer buffer;
    private @Nullable Blocks blocks;
    private long first;
    private long count;
    private int width;
    private boolean staged;

    /** Where the library finds the elements, or 0 if there is no buffer. */
    long address;

    /** The blocks as the library sees them. */
    @Nullable
    Blocks layout;

    void bindNothing() {
        buffer = null;
        layout = null;
        staged = false;
        address = 0;
    }

    /**
     * Binds this operand to some elements of a buffer, without copying them yet.
     *
     * @param apart whether they need a copy even if the library could address them
     */
    void bind(Buffer memory, @Nullable Blocks cuts, long from, long elements, boolean apart) {
        buffer = memory;
        blocks = cuts;
        first = from;
        count = elements;
        width = memory.type().byteSize();
        if (memory instanceof HostBuffer host) {
            address = host.address() + first * width;
            // Vector code may fault on elements that are not aligned.
            staged = !host.isNative() || (address & (width - 1)) != 0;
        } else {
            address = ((DeviceBuffer) memory).address() + first * width;
            staged = false;
        }
        // MPI refuses buffers at one address even if they are empty.
        staged |= apart || count == 0;
        layout = staged && cuts != null ? packed(cuts) : cuts;
        if (staged) {
            long needed = layout == null ? count : layout.extent();
            address = memory instanceof DeviceBuffer onDevice ? reserve(onDevice, needed) : reserve(needed * width);
        }
    }

    static Blocks packed(Blocks blocks) {
        return Blocks.of(
                IntStream.range(0, blocks.size()).mapToLong(blocks::count).toArray());
    }

    private long reserve(long bytes) {
        if (bytes > capacity) {
            freeOnHost();
            scratch = Libc.calloc(bytes);
            capacity = bytes;
        }
        return scratch;
    }

    private long reserve(DeviceBuffer like, long elements) {
        deviceScratch = deviceScratches.stream()
                .filter(kept -> kept.type() == like.type() && kept.count() >= elements)
                .findFirst()
                .orElse(null);
        if (deviceScratch == null) {
            // The sizes are powers of two, so the outgrown buffers together are smaller than the new one.
            deviceScratch = like.device().allocate(like.type(), Long.highestOneBit(2 * Math.max(elements, 4096) - 1));
            deviceScratches.add(deviceScratch);
        }
        return deviceScratch.address();
    }

    /** Returns whether the library works on the caller's own memory. */
    boolean isExposed() {
        return buffer != null && !staged;
    }

    /** Returns whether the library would work on memory that has been freed. */
    boolean isDangling() {
        return isExposed()
                && !(buffer instanceof HostBuffer host
                        ? host.isUsable()
                        : ((DeviceBuffer) requireNonNull(buffer)).isOpen());
    }

    /** Returns whether there is a copy on a GPU, which {@link #copy(DeviceStream, boolean)} fills and empties. */
    boolean isCopiedOnDevice() {
        return staged && buffer instanceof DeviceBuffer;
    }

    /** Fills the copy on the host, if there is one. */
    void load() {
        if (staged && buffer instanceof HostBuffer) {
            copy(null, true);
        }
    }

    /** Fills one place of the copy on the host, if there is one, from another buffer. */
    void load(Buffer source, long at) {
        if (staged && source instanceof HostBuffer host) {
            host.copyTo(0, C.MEMORY, address + at * width, host.byteSize());
        }
    }

    /** Copies the host copy, if there is one, back into the buffer. */
    void store() {
        if (staged && buffer instanceof HostBuffer) {
            copy(null, false);
        }
    }

    /** Copies between the buffer and its copy, at once on the host or else on a stream. */
    void copy(@Nullable DeviceStream stream, boolean inwards) {
        if (blocks == null || layout == null) {
            copy(stream, inwards, first, 0, count);
            return;
        }
        for (int rank = 0; rank < blocks.size(); rank++) {
            copy(stream, inwards, blocks.offset(rank), layout.offset(rank), blocks.count(rank));
        }
    }

    private void copy(@Nullable DeviceStream stream, boolean inwards, long at, long copyAt, long length) {
        if (length == 0) {
            return;
        }
        if (!(buffer instanceof HostBuffer host)) {
            Buffer original = requireNonNull(buffer).slice(at, length);
            Buffer copy = requireNonNull(deviceScratch).slice(copyAt, length);
            requireNonNull(stream).copy(inwards ? original : copy, inwards ? copy : original);
        } else if (inwards) {
            host.copyTo(at * width, C.MEMORY, address + copyAt * width, length * width);
        } else {
            host.copyFrom(at * width, C.MEMORY, address + copyAt * width, length * width);
        }
    }

    /** Drops the reference to the buffer. */
    void release() {
        bindNothing();
        if (capacity > MAX_KEPT_BYTES) {
            freeOnHost();
        }
    }

    void free() {
        freeOnHost();
        deviceScratches.forEach(Buffer::close);
    }

    private void freeOnHost() {
        Libc.free(scratch);
        scratch = 0;
        capacity = -1;
    }
}
