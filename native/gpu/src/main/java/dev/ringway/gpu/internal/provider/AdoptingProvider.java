package dev.ringway.gpu.internal.provider;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.ringway.Group;
import dev.ringway.gpu.Device;
import dev.ringway.gpu.internal.NcclBackend;
import dev.ringway.gpu.internal.binding.Api;
import dev.ringway.gpu.internal.binding.Symbol;
import dev.ringway.gpu.internal.communicator.Communicator;
import dev.ringway.internal.spi.InternalGroup;
import dev.ringway.spi.Accelerator.Platform;
import dev.ringway.spi.Backend;
import dev.ringway.spi.BackendContext;
import dev.ringway.spi.BackendProvider;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicLong;

/** Opens a group on a communicator that other code has made. The groups that are split from it open as usual. */
public final class AdoptingProvider implements BackendProvider {
    private final Platform platform;
    private final Provider usual;
    private final AtomicLong handle;

    private AdoptingProvider(Platform platform, long handle) {
        this.platform = platform;
        this.usual = platform == Platform.CUDA ? new Provider.OfNccl() : new Provider.OfRccl();
        this.handle = new AtomicLong(handle);
    }

    public static Group adopt(Group group, Device device, long handle) {

        String expected = describe(group.rank(), group.size(), device.index());
        String found = handle == 0
                ? "null"
                : describe(query(Symbol.RANK, handle), query(Symbol.SIZE, handle), query(Symbol.DEVICE, handle));
        String problem = found.equals(expected) ? "" : "one is " + found + " where the group has " + expected;
        for (byte[] reported : group.allGatherBytes(problem.getBytes(UTF_8))) {
            if (reported.length > 0) {
                throw new IllegalArgumentException(
                        "the communicators cannot be adopted: " + new String(reported, UTF_8));
            }
        }
        return InternalGroup.of(group).duplicateWith(new AdoptingProvider(device.platform(), handle), device);
    }

    private static String describe(int rank, int size, int device) {
        return "rank " + rank + " of " + size + " on GPU " + device;
    }

    private static int query(Symbol what, long handle) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment value = arena.allocate(JAVA_INT);
            return Api.call(what, handle, value) == Api.SUCCESS ? value.get(JAVA_INT, 0) : -1;
        }
    }

    @Override
    public String name() {
        return usual.name();
    }

    @Override
    public Backend open(BackendContext context) {
        long adopted = handle.getAndSet(0);
        if (adopted == 0) {
            return usual.open(context);
        }
        RankCapabilities capabilities = RankCapabilities.take(platform, context);
        NcclBackend backend = Provider.backendOf(
                new Communicator((Device) requireNonNull(context.device()), context, adopted, capabilities.closing()),
                capabilities);
        backend.noteAdopted();
        return backend;
    }
}
