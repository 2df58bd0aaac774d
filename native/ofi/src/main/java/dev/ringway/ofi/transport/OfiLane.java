package dev.ringway.ofi.transport;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.DataType;
import dev.ringway.internal.memory.HostBuffer;
import dev.ringway.internal.spi.Lane;
import dev.ringway.natives.C;
import dev.ringway.natives.Libc;
import dev.ringway.ofi.binding.Fabric;
import dev.ringway.ofi.binding.FabricException;
import dev.ringway.ofi.binding.Memory;
import dev.ringway.ofi.connection.Connection;
import dev.ringway.ofi.connection.Endpoint;
import dev.ringway.ofi.connection.Inbound;
import dev.ringway.ofi.connection.Listener;
import dev.ringway.ofi.connection.ListenerAddress;
import dev.ringway.ofi.connection.Outbound;
import dev.ringway.ofi.connection.Region;
import dev.ringway.ofi.connection.Transfer;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A lane over two connections, one each way. A frame is one message: its stamp and its bytes. Frames pass through
 * registered buffers of the lane's own, so the provider never holds the memory of a call, however that call ends.
 */
final class OfiLane implements Lane {
    static final int RECEIVES = 8;

    private static final int SENDS = 4;

    /** Buffers are granted again in batches, so that few frames need a control packet in return. */
    private static final int BATCH = RECEIVES / 2;

    private static final long MAX_FRAME_BYTES = 64 << 10;

    /** A buffer's first cache line ends in the stamp, and the bytes start on the next. */
    private static final long LINE_BYTES = 64;

    private static final long BUFFER_BYTES = LINE_BYTES + MAX_FRAME_BYTES;
    private static final long ALL_BYTES = (RECEIVES + SENDS) * BUFFER_BYTES;

    private final Endpoint endpoint;
    private final int peer;
    private final long frameBytes;
    private final Runnable onClose;
    private final long allocation;
    private final MemorySegment buffers;
    private final HostBuffer memory;
    private final Region region;
    private final Listener listener;
    private final Transfer[] sends = new Transfer[SENDS];
    private final Transfer[] receives = new Transfer[RECEIVES];

    private @Nullable Outbound outbound;

    /** Set, after its first receives have started, by whichever thread is polling when the peer connects. */
    private volatile @Nullable Inbound inbound;

    private long sendsStarted;
    private long sendsEnded;
    private long framesRead;
    private boolean holdsFrame;
    private long position;
    private long available;
    private boolean closed;

    OfiLane(Endpoint endpoint, Fabric fabric, int peer, Runnable onClose) {
        this.endpoint = endpoint;
        this.peer = peer;
        // A frame and its stamp together should not cost the provider a round trip.
        this.frameBytes = Math.min(MAX_FRAME_BYTES, fabric.maxBytesWithoutRendezvous() - LINE_BYTES);
        this.onClose = onClose;
        this.allocation = Libc.calloc(ALL_BYTES + LINE_BYTES);
        this.buffers = C.at(allocation + LINE_BYTES & -LINE_BYTES, ALL_BYTES);
        this.memory = HostBuffer.wrap(buffers, DataType.INT8);
        try {
            this.region = endpoint.register(Memory.host(buffers.address(), ALL_BYTES));
            this.listener = endpoint.listen(this::take);
        } catch (FabricException e) {
            Libc.free(allocation);
            throw e;
        }
    }

    ListenerAddress listenerAddress() {
        return listener.listenerAddress();
    }

    void connect(ListenerAddress listenerAddress) {
        outbound = endpoint.connect(listenerAddress);
    }

    private void take(Inbound connection) {
        listener.close();
        startReceives(connection, 0, RECEIVES);
        inbound = connection;
    }

    private void startReceives(Inbound connection, int first, int count) {
        for (int i = first; i < first + count; i++) {
            receives[i] =
                    requireNonNull(connection.receive(buffers.address() + stampAt(i), Long.BYTES + frameBytes, region));
        }
    }

    private static long stampAt(int buffer) {
        return buffer * BUFFER_BYTES + LINE_BYTES - Long.BYTES;
    }

    @Override
    public long send(long stamp, HostBuffer from, long at, long bytes, CopyMode mode) {
        try {
            if (sendsStarted - sendsEnded == SENDS && !endOldestSend()) {
                return FULL;
            }
            int index = (int) (sendsStarted % SENDS);
            long start = stampAt(RECEIVES + index);
            long length = Math.min(bytes, frameBytes);
            buffers.set(JAVA_LONG, start, stamp);
            from.copyTo(at, buffers, start + Long.BYTES, length);
            sends[index] = requireNonNull(
                    requireNonNull(outbound).send(buffers.address() + start, Long.BYTES + length, region, 0));
            sendsStarted++;
            return length;
        } catch (FabricException e) {
            throw broken(e);
        }
    }

    private boolean endOldestSend() {
        boolean ended = sends[(int) (sendsEnded % SENDS)].poll() != Transfer.PENDING;
        sendsEnded += ended ? 1 : 0;
        return ended;
    }

    @Override
    public boolean flush() {
        try {
            while (sendsEnded < sendsStarted) {
                if (!endOldestSend()) {
                    return false;
                }
            }
            return true;
        } catch (FabricException e) {
            throw broken(e);
        }
    }

    @Override
    public boolean poll() {
        if (holdsFrame) {
            return true;
        }
        try {
            if (inbound == null) {
                // If the peer cannot be reached, it is the other connection that finds out.
                if (requireNonNull(outbound).isConnected()) {
                    endpoint.progress();
                }
                return false;
            }
            long bytes = receives[current()].poll();
            if (bytes == Transfer.PENDING) {
                return false;
            }
            if (bytes < Long.BYTES) {
                throw new FabricException(FabricException.Origin.PEER, "it sent a frame of " + bytes + " bytes");
            }
            position = stampAt(current()) + Long.BYTES;
            available = bytes - Long.BYTES;
            holdsFrame = true;
            return true;
        } catch (FabricException e) {
            throw broken(e);
        }
    }

    private int current() {
        return (int) (framesRead % RECEIVES);
    }

    @Override
    public long stamp() {
        return buffers.get(JAVA_LONG, stampAt(current()));
    }

    @Override
    public HostBuffer memory() {
        return memory;
    }

    @Override
    public long position() {
        return position;
    }

    @Override
    public long available() {
        return available;
    }

    @Override
    public void consume(long bytes) {
        position += bytes;
        available -= bytes;
        if (available == 0) {
            holdsFrame = false;
            if (++framesRead % BATCH == 0) {
                startReceives(requireNonNull(inbound), (int) ((framesRead - BATCH) % RECEIVES), BATCH);
            }
        }
    }

    private CollectiveException broken(FabricException cause) {
        return new CollectiveException(
                cause.origin() == FabricException.Origin.PEER ? Reason.PEER_LOST : Reason.BACKEND,
                List.of(peer),
                "the libfabric lane to rank " + peer + " broke: " + cause.getMessage(),
                cause);
    }

    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        onClose.run();
        listener.close();
        List<Connection> connections = Stream.<@Nullable Connection>of(outbound, inbound)
                .filter(Objects::nonNull)
                .toList();
        AtomicInteger users = new AtomicInteger(connections.size() + 1);
        Runnable release = () -> {
            if (users.decrementAndGet() == 0) {
                region.close();
                Libc.free(allocation);
            }
        };
        connections.forEach(connection -> connection.close(release));
        release.run();
    }
}
