package dev.ringway.ofi.connection;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import dev.ringway.internal.support.Clock;
import dev.ringway.internal.support.TextFormat;
import dev.ringway.ofi.binding.FabricException;
import dev.ringway.ofi.binding.FabricException.Origin;
import dev.ringway.ofi.binding.Memory;
import dev.ringway.ofi.binding.MemoryRegistrar;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.stream.Stream;

/**
 * Has an endpoint's cards read from their own host, which is how it touches GPU memory without calling the GPU's
 * driver.
 */
final class Loopback {
    private final Endpoint endpoint;
    private final MemorySegment sink = Arena.ofAuto().allocate(JAVA_LONG);
    private final long[] sinkDescriptors;
    private final long[] self;

    Loopback(Endpoint endpoint) {
        this.endpoint = endpoint;
        this.sinkDescriptors = Stream.of(endpoint.rails)
                .map(rail -> rail.registrar().register(Memory.host(sink.address(), sink.byteSize()), true))
                .mapToLong(MemoryRegistrar.Entry::descriptor)
                .toArray();
        this.self = Stream.of(endpoint.rails)
                .mapToLong(rail -> rail.insert(rail.address()))
                .toArray();
    }

    /** Starts to move an eager message into a receive in GPU memory, or returns false if the provider has no room. */
    boolean copy(PacketBuffer from, Transfer receive) {
        MemoryRegistrar.Entry entry = requireNonNull(from.entry);
        return endpoint.rails[0].read(
                receive.address,
                from.payloadBytes,
                receive.descriptor(0),
                self[0],
                from.payload - entry.origin(),
                entry.key(),
                endpoint.operations.next().context);
    }

    /**
     * Reads a byte of GPU memory through each rail, which pushes the rail's earlier writes to it over PCI. NCCL takes a
     * flush without a request for a completed one, so this waits for the provider to have room.
     */
    void flush(Transfer flush) {
        long start = Clock.nanoTime();
        for (int rail = 0; rail < self.length; rail++) {
            MemoryRegistrar.Entry entry = requireNonNull(flush.region).entry(rail);
            while (!endpoint.rails[rail].read(
                    sink.address(),
                    1,
                    sinkDescriptors[rail],
                    self[rail],
                    flush.address - entry.origin(),
                    entry.key(),
                    endpoint.operations.next().context)) {
                endpoint.pass();
                endpoint.checkAlive();
                if (Clock.nanoTime() - start > endpoint.timeouts.liveness().toNanos()) {
                    throw new FabricException(
                            Origin.HOST,
                            endpoint.rails[rail].card() + " has had no room for a flush for "
                                    + TextFormat.duration(Clock.nanoTime() - start));
                }
            }
            flush.hold(rail);
        }
        flush.complete = true;
    }
}
