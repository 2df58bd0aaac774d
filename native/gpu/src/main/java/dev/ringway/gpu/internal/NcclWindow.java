package dev.ringway.gpu.internal;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import dev.ringway.DataType;
import dev.ringway.gpu.Device;
import dev.ringway.gpu.GpuBuffer;
import dev.ringway.gpu.GpuStream;
import dev.ringway.gpu.Kernel;
import dev.ringway.gpu.internal.binding.Api;
import dev.ringway.gpu.internal.binding.Symbol;
import dev.ringway.gpu.internal.communicator.Communicator;
import dev.ringway.internal.spi.LibraryWindow;
import dev.ringway.internal.spi.StreamBackend;
import dev.ringway.spi.DeviceBuffer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * This rank's part of a {@code Window}, as one of the library's symmetric windows. Owned by the thread that uses its
 * stream.
 *
 * <p>The library's own signals cannot serve. It counts one for each put and for the whole communicator, and nothing ends
 * a stream's wait for one when a rank is lost. So a signal here is the put of a counter, and the wait is a kernel that
 * also watches a flag in host memory.
 *
 * <pre>
 * elements | signals received from each rank | signals sent to each rank | source of the puts from other memory
 * </pre>
 */
public final class NcclWindow implements LibraryWindow {
    static final String SOURCE = """
            typedef volatile unsigned long long Word;

            extern "C" __global__ void store_word(Word *word, unsigned long long value) {
              *word = value;
              __threadfence_system();
            }

            extern "C" __global__ void await_word(Word *word, unsigned long long wanted, Word *stopped, Word *reached) {
              while (*word < wanted) {
                if (*stopped) return;
              }
              __threadfence_system();
              *reached = wanted;
            }
            """;

    private static final VarHandle WORD = JAVA_LONG.varHandle();
    private static final long ALIGNMENT = 4096;
    private static final long MAX_SOURCE_BYTES = 8 << 20;

    private final NcclBackend backend;
    private final Communicator communicator;
    private final GpuStream stream;
    private final int rank;
    private final long receivedAt;
    private final long sentAt;
    private final long[] sent;
    private final long[] awaited;
    private final Kernel store;
    private final Kernel await;
    private final Arena arena = Arena.ofShared();

    /** For each rank, how many of its signals the stream has passed, and then the flag that ends every wait. */
    private final MemorySegment onHost;

    private final Runnable stop = this::stop;
    private final GpuBuffer memory;
    private final GpuBuffer elements;
    private final GpuBuffer source;
    private Registrations.@Nullable Entry registration;

    NcclWindow(NcclBackend backend, DataType type, long count, GpuStream stream) {
        Device device = stream.device();
        int size = backend.communicator.context.size();
        this.backend = backend;
        this.communicator = backend.communicator;
        this.stream = stream;
        this.rank = communicator.context.rank();
        this.sent = new long[size];
        this.awaited = new long[size];
        this.store = device.compile(SOURCE).kernel("store_word");
        this.await = device.compile(SOURCE).kernel("await_word");
        this.receivedAt = aligned(count * type.byteSize());
        this.sentAt = receivedAt + (long) size * Long.BYTES;
        long sourceAt = aligned(sentAt + (long) size * Long.BYTES);
        long sourceBytes = Math.min(receivedAt, MAX_SOURCE_BYTES);
        this.memory = NcclMemory.allocate(device, DataType.INT8, sourceAt + sourceBytes);
        this.elements = memory.slice(0, count * type.byteSize()).as(type);
        this.source = memory.slice(sourceAt, sourceBytes).as(type);
        this.onHost = device.allocatePinned((size + 1L) * Long.BYTES, arena);
    }

    private static long aligned(long bytes) {
        return Math.ceilDiv(bytes, ALIGNMENT) * ALIGNMENT;
    }

    public Registrations.Entry registration() {
        return requireNonNull(registration);
    }

    @Override
    public DeviceBuffer local() {
        return elements;
    }

    @Override
    public boolean connect() {
        registration = backend.registrations.registerWindow(memory, Api.WINDOW_SYMMETRIC);
        if (registration == null || !NcclQueries.properties(backend).hostRma()) {
            return false;
        }
        communicator.stopActions().add(stop);
        // The first put of a communicator sets something up with all ranks, so each makes one now that changes nothing.
        putWord((rank + 1) % sent.length);
        return true;
    }

    @Override
    public void put(DeviceBuffer data, int peer, long offset) {
        int width = data.type().byteSize();
        if (backend.registrations.isInSymmetricWindow(data)) {
            put(data.address(), data.count() * width, peer, offset * width);
            return;
        }
        for (long done = 0; done < data.count(); done += source.count()) {
            long count = Math.min(source.count(), data.count() - done);
            stream.copy(data.slice(done, count), source.slice(0, count));
            put(source.address(), count * width, peer, (offset + done) * width);
        }
    }

    private void put(long address, long bytes, int peer, long at) {
        long window = registration().handle;
        long handle = stream.handle();
        communicator.perform(Symbol.PUT_SIGNAL, comm -> Api.put(address, bytes, peer, window, at, comm, handle));
    }

    @Override
    public void signal(int peer) {
        long counterAt = (peer == rank ? receivedAt : sentAt) + (long) peer * Long.BYTES;
        store.set(0, memory.address() + counterAt).set(1, ++sent[peer]).launch(stream);
        if (peer != rank) {
            putWord(peer);
        }
    }

    private void putWord(int peer) {
        put(
                memory.address() + sentAt + (long) peer * Long.BYTES,
                Long.BYTES,
                peer,
                receivedAt + (long) rank * Long.BYTES);
    }

    @Override
    public StreamBackend.Batch awaitSignal(int peer) {
        long wanted = ++awaited[peer];
        long reachedAt = (long) peer * Long.BYTES;
        await.set(0, memory.address() + receivedAt + reachedAt)
                .set(1, wanted)
                .set(2, onHost.address() + stoppedAt())
                .set(3, onHost.address() + reachedAt)
                .launch(stream);
        return new StreamBackend.Batch() {
            @Override
            public Progress advance() {
                return hasReached(reachedAt, wanted) ? Progress.DONE : Progress.STALLED;
            }

            @Override
            public boolean isEnqueued() {
                return true;
            }
        };
    }

    private synchronized boolean hasReached(long at, long wanted) {
        return !arena.scope().isAlive() || (long) WORD.getAcquire(onHost, at) >= wanted;
    }

    private long stoppedAt() {
        return onHost.byteSize() - Long.BYTES;
    }

    private synchronized void stop() {
        if (arena.scope().isAlive()) {
            WORD.setVolatile(onHost, stoppedAt(), 1L);
        }
    }

    @Override
    public void close() {
        stop();
        communicator.stopActions().remove(stop);
        // Freeing the memory waits for the GPU, so no kernel is left that reads the host's.
        try (memory) {
            if (registration != null) {
                registration.close();
            }
        } finally {
            synchronized (this) {
                arena.close();
            }
        }
    }
}
