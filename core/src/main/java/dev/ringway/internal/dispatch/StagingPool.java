package dev.ringway.internal.dispatch;

import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.internal.support.Backoff;
import dev.ringway.internal.support.Log;
import dev.ringway.spi.Accelerator;
import dev.ringway.spi.DeviceStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The host memory and the streams through which a group's device buffers reach a host back end. Pinning memory is slow,
 * so it is kept until the group closes. Owned by the driving thread.
 */
final class StagingPool implements AutoCloseable {
    private static final long MIN_BYTES = 64 << 10;

    /** Past this total, long messages use pageable memory, which is slower but is freed after each use. */
    private static final long MAX_PINNED_BYTES = 256 << 20;

    private static final Duration DRAIN = Duration.ofSeconds(5);

    /** Host memory that is in use until it is released. */
    record Lease(MemorySegment segment, @Nullable Arena pageable) {
        Buffer as(DataType type, long count) {
            return Buffer.of(segment.asSlice(0, count * type.byteSize()), type);
        }
    }

    private final Accelerator device;
    private final Arena pinned = Arena.ofShared();
    private final List<Lease> free = new ArrayList<>();
    private final List<Arena> pageable = new ArrayList<>();
    private final List<DeviceStream> streams;
    private long pinnedBytes;

    StagingPool(Accelerator device) {
        this.device = device;
        this.streams = List.of(device.newStream(), device.newStream(), device.newStream());
    }

    /** Returns one of two streams that the tiles of a collective take in turn. */
    DeviceStream streamOfTile(long tile) {
        return streams.get((int) (tile & 1));
    }

    DeviceStream streamOfMessages() {
        return streams.getLast();
    }

    Lease take(long bytes) {
        long rounded = Long.highestOneBit(Math.max(bytes, MIN_BYTES) - 1) << 1;
        for (int i = 0; i < free.size(); i++) {
            if (free.get(i).segment().byteSize() == rounded) {
                return free.remove(i);
            }
        }
        if (pinnedBytes + rounded <= MAX_PINNED_BYTES) {
            pinnedBytes += rounded;
            return new Lease(device.allocatePinned(rounded, pinned), null);
        }
        Arena arena = Arena.ofShared();
        pageable.add(arena);
        return new Lease(arena.allocate(bytes, 64), arena);
    }

    void release(Lease lease) {
        Arena arena = lease.pageable();
        if (arena == null) {
            free.add(lease);
        } else {
            pageable.remove(arena);
            arena.close();
        }
    }

    /** Waits until no copy touches a caller's buffer. */
    void drain() {
        try {
            Backoff.await(DRAIN, () -> streams.stream().allMatch(DeviceStream::isIdle));
        } catch (RuntimeException e) {
            Log.debug("the GPU has failed, so no copy is in progress", e);
        }
    }

    @Override
    public void close() {
        streams.forEach(DeviceStream::close);
        pageable.forEach(Arena::close);
        pinned.close();
    }
}
