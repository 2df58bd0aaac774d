package dev.ringway.gpu.internal;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import dev.ringway.Buffer;
import dev.ringway.gpu.GpuBuffer;
import dev.ringway.gpu.internal.binding.Api;
import dev.ringway.gpu.internal.binding.Symbol;
import dev.ringway.gpu.internal.communicator.Communicator;
import dev.ringway.internal.spi.InternalCall;
import dev.ringway.natives.C;
import dev.ringway.natives.Libc;
import dev.ringway.spi.Call;
import dev.ringway.spi.DeviceBuffer;
import dev.ringway.spi.Operation;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The memory that is registered with one communicator. Any thread may use it. */
public final class Registrations {
    /** One piece of registered memory. */
    public final class Entry {
        final long address;
        final long bytes;

        /** The {@code ncclWindow_t}, or the handle of a plain registration. */
        public final long handle;

        /** The window's number among those of the group, from 1, or 0 for a plain registration. */
        public final int window;

        private final boolean symmetric;

        private Entry(GpuBuffer buffer, long handle, int window, boolean symmetric) {
            this.address = buffer.address();
            this.bytes = bytesOf(buffer);
            this.handle = handle;
            this.window = window;
            this.symmetric = symmetric;
        }

        /** Returns the address at which this rank's kernels reach a rank's part of the window, or 0. */
        public long addressAt(int rank) {
            Objects.checkIndex(rank, communicator.context.size());
            return query(Symbol.PEER_POINTER, cell -> Api.call(Symbol.PEER_POINTER, handle, 0L, rank, cell));
        }

        /** Returns the address at which a store reaches every part that has an address here, or 0. */
        public long multicastAddress() {
            return query(Symbol.MULTICAST_POINTER, cell -> Api.call(Symbol.MULTICAST_POINTER, handle, 0L, cell));
        }

        private long query(Symbol what, ToIntFunction<MemorySegment> call) {
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment cell = arena.allocate(JAVA_LONG);
                communicator.perform(what, _ -> call.applyAsInt(cell));
                communicator.noteUnmonitoredWork();
                return cell.get(JAVA_LONG, 0);
            }
        }

        public boolean isOpen() {
            return entries.contains(this) && communicator.isRunning();
        }

        public void close() {
            if (entries.remove(this) && communicator.isRunning()) {
                Symbol deregister = window > 0 ? Symbol.WINDOW_DEREGISTER : Symbol.DEREGISTER;
                communicator.perform(deregister, comm -> Api.call(deregister, comm, handle));
            }
        }
    }

    private final Communicator communicator;
    private final List<Entry> entries = new CopyOnWriteArrayList<>();
    private final AtomicInteger windows = new AtomicInteger();

    Registrations(Communicator communicator) {
        this.communicator = communicator;
    }

    private static long bytesOf(Buffer buffer) {
        return buffer.count() * buffer.type().byteSize();
    }

    /** Registers a buffer, and returns null if the library has no use for that. */
    public @Nullable Entry register(GpuBuffer buffer) {
        long handle = register(Symbol.REGISTER, buffer);
        return handle == 0 ? null : add(new Entry(buffer, handle, 0, false));
    }

    /** Registers a window with every rank, and returns null if the library has none for these ranks. */
    public @Nullable Entry registerWindow(GpuBuffer buffer, int flags) {
        int number = windows.incrementAndGet();
        long handle = register(Symbol.WINDOW_REGISTER, buffer, flags);
        return handle == 0 ? null : add(new Entry(buffer, handle, number, (flags & Api.WINDOW_SYMMETRIC) != 0));
    }

    private Entry add(Entry entry) {
        entries.add(entry);
        return entry;
    }

    private long register(Symbol how, GpuBuffer buffer, Object... more) {
        if (!Api.has(how) || buffer.count() == 0) {
            return 0;
        }
        // This stays allocated after a failure, because the library may still write to it.
        long cell = Libc.calloc(Long.BYTES);
        communicator.perform(
                how,
                comm -> Api.call(
                        how,
                        Stream.concat(Stream.of(comm, buffer.address(), bytesOf(buffer), cell), Stream.of(more))
                                .toArray()));
        long handle = C.MEMORY.get(JAVA_LONG, cell);
        Libc.free(cell);
        return handle;
    }

    boolean isEmpty() {
        return entries.isEmpty();
    }

    boolean isInSymmetricWindow(DeviceBuffer buffer) {
        Entry entry = entryOf(buffer);
        return entry != null && entry.symmetric;
    }

    private @Nullable Entry entryOf(DeviceBuffer buffer) {
        Entry found = null;
        for (Entry entry : entries) {
            long offset = buffer.address() - entry.address;
            if (offset >= 0 && offset <= entry.bytes - bytesOf(buffer) && (found == null || found.window == 0)) {
                found = entry;
            }
        }
        return found;
    }

    /**
     * Returns where the buffers of a call lie in registered memory, or null if none does. The library's kernels for
     * such memory take it for granted that this is the same on all ranks. Only the buffers that every rank has are
     * counted.
     */
    @Nullable
    String placementOf(Call call) {
        Buffer[] list = InternalCall.of(call).list();
        if (list != null) {
            List<String> places = Stream.of(list).map(this::placeOf).toList();
            return places.stream().allMatch(String::isEmpty)
                    ? null
                    : "in registered memory with digest " + Integer.toHexString(places.hashCode());
        }
        Operation operation = call.operation();
        // The library makes a gather, a scatter and any uneven exchange of sends and receives, which pair any memory.
        if (!operation.isCollective()
                || operation == Operation.GATHER
                || operation == Operation.SCATTER
                || (operation == Operation.ALL_TO_ALL && call.isUneven())) {
            return null;
        }
        // In place, the smaller buffer is this rank's own block of the larger.
        boolean onlyLarger = call.isUneven() || call.isInPlace();
        String in = operation == Operation.ALL_GATHER && onlyLarger ? "" : placeOf(call.in());
        String out = operation == Operation.REDUCE || (operation == Operation.REDUCE_SCATTER && onlyLarger)
                ? ""
                : placeOf(call.out());
        if (in.isEmpty() && out.isEmpty()) {
            return null;
        }
        return in.isEmpty() ? "output " + out : "input " + in + (out.isEmpty() ? "" : ", output " + out);
    }

    private String placeOf(@Nullable Buffer buffer) {
        Entry entry = buffer instanceof DeviceBuffer onDevice && buffer.count() > 0 ? entryOf(onDevice) : null;
        if (entry == null) {
            return "";
        }
        return "at byte " + (((DeviceBuffer) requireNonNull(buffer)).address() - entry.address) + " of "
                + (entry.window == 0 ? "registered memory" : "window " + entry.window);
    }
}
