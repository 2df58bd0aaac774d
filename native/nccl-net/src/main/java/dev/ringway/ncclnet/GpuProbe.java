package dev.ringway.ncclnet;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import dev.ringway.internal.support.Deadline;
import dev.ringway.internal.support.TextFormat;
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
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Tests access to GPU memory before the plugin reports it, because NCCL cannot fall back afterwards. A long and a short
 * message each go through the cards into the GPU, are flushed, and have to come back the same.
 *
 * @param driver loads the GPU's driver, and returns its vendor once the calling thread has a GPU
 */
record GpuProbe(Supplier<Vendor> driver, Timeouts timeouts) {
    private static final long BYTES = 2 << 20;
    private static final long SHORT_BYTES = 64;
    private static final MethodHandle CLOSE = Libc.function("close", "v(i)");

    /** Tries both ways of registering on cards that claim to reach GPUs. */
    GpuDirect test(List<Card> cards) {
        try {
            Vendor vendor = driver.get();
            long address = vendor.allocate(BYTES);
            try {
                return test(cards, vendor, address);
            } finally {
                vendor.free(address);
            }
        } catch (MissingLibraryException | FabricException e) {
            return GpuDirect.off(String.valueOf(e.getMessage()));
        }
    }

    private GpuDirect test(List<Card> cards, Vendor vendor, long address) {
        boolean keepsBlocksWhole;
        try (Endpoint endpoint = Endpoint.open(cards, vendor.kind, timeouts)) {
            keepsBlocksWhole = endpoint.keepsBlocksWhole();
        }
        String plain = failure(cards, vendor, address, false);
        String dmabuf = Libfabric.knowsDmabuf() ? failure(cards, vendor, address, true) : "it needs libfabric 1.20";
        if (plain != null && dmabuf != null) {
            return GpuDirect.off(plain + "; as a dmabuf: " + dmabuf + "; " + vendor.remedy);
        }
        String ways = plain != null
                ? "only as a dmabuf (" + plain + ")"
                : dmabuf != null ? "but not as a dmabuf (" + dmabuf + ")" : "also as a dmabuf";
        return new GpuDirect(
                vendor.kind,
                (plain == null ? Device.GPU : 0) | (dmabuf == null ? Device.DMABUF : 0),
                keepsBlocksWhole,
                "GPUDirect is on for " + vendor.kind + " memory, " + ways);
    }

    /** Returns why a way of registering does not work, or null if it does. */
    private @Nullable String failure(List<Card> cards, Vendor vendor, long address, boolean asDmabuf) {
        int dmabuf = -1;
        try (Arena arena = Arena.ofConfined();
                Endpoint endpoint = Endpoint.open(cards, vendor.kind, timeouts)) {
            dmabuf = asDmabuf ? vendor.exportDmabuf(address, BYTES) : -1;
            roundTrip(endpoint, new Memory(address, BYTES, vendor.kind, vendor.deviceOf(address), dmabuf, 0), arena);
            return null;
        } catch (MissingLibraryException | FabricException e) {
            return e.getMessage();
        } finally {
            close(dmabuf);
        }
    }

    private void roundTrip(Endpoint endpoint, Memory gpu, Arena arena) {
        MemorySegment host = arena.allocate(2 * BYTES, Long.BYTES);
        Region onHost = endpoint.register(Memory.host(host.address(), host.byteSize()));
        Region onGpu = endpoint.register(gpu);
        AtomicReference<@Nullable Inbound> taken = new AtomicReference<>();
        Outbound out = endpoint.connect(endpoint.listen(taken::set).listenerAddress());
        await(out::isConnected);
        Inbound in = requireNonNull(taken.get());
        for (long bytes : new long[] {BYTES, SHORT_BYTES}) {
            long seed = System.nanoTime();
            LongStream.range(0, bytes / Long.BYTES).forEach(i -> host.setAtIndex(JAVA_LONG, i, seed + i));
            // The send comes first, so that the short message is eager.
            await(out.send(host.address(), bytes, onHost, 0), in.receive(gpu.address(), bytes, onGpu));
            await(in.flush(gpu.address(), onGpu));
            await(out.send(gpu.address(), bytes, onGpu, 0), in.receive(host.address() + BYTES, bytes, onHost));
            if (host.asSlice(0, bytes).mismatch(host.asSlice(BYTES, bytes)) >= 0) {
                throw new FabricException(Origin.HOST, "what went to the GPU came back changed");
            }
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
