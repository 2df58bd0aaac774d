package dev.ringway.gpu;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ringway.Buffer;
import dev.ringway.CollectiveException;
import dev.ringway.DataType;
import dev.ringway.internal.spi.StreamClient;
import dev.ringway.spi.DeviceStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A queue of work on a GPU, which runs in order and beside the host. {@code group.on(stream)} puts collectives on it.
 * One thread at a time may queue work; any thread may query it.
 */
public final class GpuStream extends StreamClient.Registry implements DeviceStream {
    final StreamClients clients = new StreamClients();

    private final Device device;
    private final long handle;
    private final Lifetime lifetime;
    private final MemorySegment cell = Arena.ofAuto().allocate(JAVA_INT);
    private GpuGraph.@Nullable Dependencies capture;

    GpuStream(Device device, long handle, Lifetime lifetime) {
        this.device = device;
        this.handle = handle;
        this.lifetime = lifetime;
    }

    @Override
    public Device device() {
        return device;
    }

    @Override
    public long handle() {
        lifetime.requireOpen();
        return handle;
    }

    /** Makes the device current, and returns the handle. */
    long enter() {
        lifetime.requireOpen();
        device.makeCurrent();
        return handle;
    }

    /**
     * Queues a copy, of which at least one end is on a GPU. With {@linkplain Device#allocatePinned pinned} or device
     * memory it returns at once, and the memory must live until the copy has run. With other host memory it may wait
     * for the stream, and with an array it does.
     */
    @Override
    public void copy(Buffer from, Buffer to) {
        Copies.queue(this, from, to);
        uses(from);
        uses(to);
    }

    /**
     * Queues the clearing of a buffer.
     *
     * @param buffer gets bytes that are all 0
     */
    public void zero(GpuBuffer buffer) {
        long address = buffer.address();
        if (buffer.count() > 0) {
            Driver.zero(address, buffer.count() * buffer.type().byteSize(), enter());
        }
        uses(buffer);
    }

    /**
     * {@return scratch memory with any content, for this stream's work from now on} Closing it frees it after the work
     * queued by then. Neither waits for the GPU, and both can be captured.
     *
     * @param type the type of the elements
     * @param count their number
     */
    public GpuBuffer allocate(DataType type, long count) {
        long address = Driver.create(
                device, DriverFunction.ALLOCATE_ON_STREAM, Math.max(1, GpuBuffer.bytesOf(type, count)), handle());
        GpuBuffer buffer = GpuBuffer.owning(device, address, type, count, () -> {
            if (lifetime.isOpen()) {
                Driver.call(device, DriverFunction.FREE_ON_STREAM, address, handle);
            } else {
                Driver.call(device, DriverFunction.FREE, address);
            }
        });
        if (capture != null) {
            capture.ownScratch(buffer);
        }
        return buffer;
    }

    /**
     * Notes that queued work uses a buffer, so that a graph which is being captured refuses to run once that is closed.
     * Ringway's own calls do this; it is for work that another library queues through {@link #handle}.
     *
     * @param buffer any buffer
     */
    public void uses(Buffer buffer) {
        if (capture != null) {
            capture.add(buffer);
        }
    }

    /**
     * Has the work that is queued from now on wait for an event, without holding up the host.
     *
     * @param event an event of any stream, as it was last recorded
     */
    public void await(GpuEvent event) {
        long recorded = event.handle();
        Driver.await(enter(), recorded);
        clients.addAll(event.clients);
    }

    /**
     * {@return a graph of the work that some code queues on this stream} The work does not run until the graph is
     * launched. A group must have made a collective on the GPU before one of its calls can be captured.
     *
     * @param work queues the work, and must not wait for the stream
     */
    public GpuGraph capture(Runnable work) {
        if (capture != null) {
            throw new IllegalStateException(this + " is being captured already");
        }
        // The mode is relaxed, because NCCL launches from a thread of its own, and a virtual thread may end the capture
        // on another carrier.
        Driver.call(device, DriverFunction.CAPTURE_BEGIN, handle(), DriverFunction.CAPTURE_RELAXED);
        GpuGraph.Dependencies dependencies = new GpuGraph.Dependencies();
        capture = dependencies;
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment graph = arena.allocate(JAVA_LONG);
            try {
                work.run();
            } catch (RuntimeException | Error e) {
                if (Driver.tryCall(device, DriverFunction.CAPTURE_END, handle, graph) == 0) {
                    Driver.call(device, DriverFunction.GRAPH_DESTROY, graph.get(JAVA_LONG, 0));
                }
                throw e;
            } finally {
                capture = null;
            }
            Driver.call(device, DriverFunction.CAPTURE_END, handle(), graph);
            return new GpuGraph(device, graph.get(JAVA_LONG, 0), dependencies);
        }
    }

    @Override
    public boolean isCapturing() {
        return capture != null || Driver.isCapturing(enter(), cell);
    }

    /** {@return whether all its work has ended} Only {@link #synchronize} says whether a group's calls succeeded. */
    @Override
    public boolean isIdle() {
        if (capture != null) {
            throw new IllegalStateException("cannot wait for " + this + " while it is being captured");
        }
        return Driver.isIdle(enter());
    }

    /** Registers a group with this stream. This method is not part of the API. */
    @Override
    protected void register(StreamClient client) {
        clients.add(client);
        if (capture != null) {
            capture.groups.add(client);
        }
    }

    /**
     * Waits until all its work has ended, for at most ten seconds more than the time-out of the groups that have used
     * it, or else than {@code RINGWAY_TIMEOUT}.
     *
     * @throws CollectiveException if a group that has used this stream has failed; each failure is thrown once
     * @throws GpuException if the work failed, the time is up, or the thread is interrupted
     */
    @Override
    public void synchronize() {
        GpuWait.await(this, GpuStream::isIdle, clients);
        clients.awaitCalls(this);
    }

    /**
     * {@return whether all its work ended in time} It throws as {@link #synchronize()} does.
     *
     * @param limit how long to wait
     */
    public boolean synchronize(Duration limit) {
        boolean idle = GpuWait.await(this, GpuStream::isIdle, limit);
        if (idle) {
            clients.awaitCalls(this);
        }
        return idle;
    }

    @Override
    public void close() {
        lifetime.close();
    }

    @Override
    public String toString() {
        return "stream 0x" + Long.toHexString(handle) + " of " + device;
    }
}
