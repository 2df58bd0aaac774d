package dev.ringway.ncclnet;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import dev.ringway.internal.support.Deadline;
import dev.ringway.internal.support.TextFormat;
import dev.ringway.internal.support.Variables;
import dev.ringway.natives.C;
import dev.ringway.natives.Libc;
import dev.ringway.natives.MissingLibraryException;
import dev.ringway.ofi.binding.Card;
import dev.ringway.ofi.binding.FabricException;
import dev.ringway.ofi.binding.FabricException.Origin;
import dev.ringway.ofi.binding.Libfabric;
import dev.ringway.ofi.binding.Memory;
import dev.ringway.ofi.connection.Endpoint;
import dev.ringway.ofi.connection.Inbound;
import dev.ringway.ofi.connection.Outbound;
import dev.ringway.ofi.connection.Region;
import dev.ringway.ofi.connection.Timeouts;
import dev.ringway.ofi.connection.Transfer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Tests access to GPU memory before the plugin reports it, because NCCL cannot fall back afterwards. A message goes
 * through the cards into the GPU, is flushed, and has to come back the same.
 */
record GpuProbe(Vendor vendor, Variables variables, Timeouts timeouts, Consumer<String> notes) {
    private static final long BYTES = 2 << 20;
    private static final MethodHandle CLOSE = Libc.function("close", "v(i)");

    /** Returns NCCL's bits for the ways of registering that work on some cards. */
    int pointersOf(List<Card> cards) {
        long address;
        try {
            vendor.load(variables);
            address = vendor.allocate(BYTES);
        } catch (MissingLibraryException | FabricException e) {
            notes.accept("it offers host memory only, as " + e.getMessage());
            return 0;
        }
        try {
            return (passes(cards, address, false) ? Device.GPU : 0)
                    | (Libfabric.knowsDmabuf() && passes(cards, address, true) ? Device.DMABUF : 0);
        } finally {
            vendor.free(address);
        }
    }

    private boolean passes(List<Card> cards, long address, boolean asDmabuf) {
        String what = vendor.kind + (asDmabuf ? " memory as a dmabuf" : " memory");
        int dmabuf = -1;
        try (Arena arena = Arena.ofConfined();
                Endpoint endpoint = Endpoint.open(cards, vendor.kind, timeouts)) {
            dmabuf = asDmabuf ? vendor.exportDmabuf(address, BYTES) : -1;
            Memory memory = new Memory(address, BYTES, vendor.kind, vendor.deviceOf(address), dmabuf, 0);
            roundTrip(endpoint, memory, arena);
            notes.accept("it offers " + what);
            return true;
        } catch (MissingLibraryException | FabricException e) {
            notes.accept("it does not offer " + what + ": " + e.getMessage());
            return false;
        } finally {
            close(dmabuf);
        }
    }

    private void roundTrip(Endpoint endpoint, Memory gpu, Arena arena) {
        MemorySegment host = arena.allocate(2 * BYTES, Long.BYTES);
        long seed = System.nanoTime();
        LongStream.range(0, BYTES / Long.BYTES).forEach(i -> host.setAtIndex(JAVA_LONG, i, seed + i));
        Region onHost = endpoint.register(Memory.host(host.address(), host.byteSize()));
        Region onGpu = endpoint.register(gpu);
        AtomicReference<@Nullable Inbound> taken = new AtomicReference<>();
        Outbound out = endpoint.connect(endpoint.listen(taken::set).listenerAddress());
        await(out::isConnected);
        Inbound in = requireNonNull(taken.get());
        await(out.send(host.address(), BYTES, onHost), in.receive(gpu.address(), BYTES, onGpu));
        await(in.flush(gpu.address(), onGpu));
        await(out.send(gpu.address(), BYTES, onGpu), in.receive(host.address() + BYTES, BYTES, onHost));
        if (host.asSlice(0, BYTES).mismatch(host.asSlice(BYTES)) >= 0) {
            throw new FabricException(Origin.HOST, "what went to the GPU came back changed");
        }
    }

    private void await(@Nullable Transfer... transfers) {
        for (Transfer transfer : transfers) {
            await(() -> requireNonNull(transfer).poll() != Transfer.PENDING);
        }
    }

    private void await(BooleanSupplier done) {
        for (Deadline deadline = Deadline.after(timeouts.liveness()); !done.getAsBoolean(); ) {
            if (deadline.hasPassed()) {
                throw new FabricException(
                        Origin.HOST,
                        "a transfer did not end in "
                                + TextFormat.duration(timeouts.liveness().toNanos()));
            }
        }
    }

    private static void close(int descriptor) {
        try {
            if (descriptor >= 0) {
                CLOSE.invokeExact(descriptor);
            }
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }
}
