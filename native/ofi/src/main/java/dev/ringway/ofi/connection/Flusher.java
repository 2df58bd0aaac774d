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

/** Reads GPU memory back through the endpoint's own rails, which pushes their earlier writes to it over PCI. */
final class Flusher {
    private final Endpoint endpoint;
    private final MemorySegment sink = Arena.ofAuto().allocate(JAVA_LONG);
    private final Region sinkRegion;
    private final long[] self;

    Flusher(Endpoint endpoint) {
        this.endpoint = endpoint;
        this.sinkRegion = endpoint.registry.register(Memory.host(sink.address(), sink.byteSize()));
        this.self = Stream.of(endpoint.rails)
                .mapToLong(rail -> rail.insert(rail.address()))
                .toArray();
    }

    /**
     * Posts the reads. NCCL takes a flush without a request for a completed one, so this waits for the provider to have
     * room.
     */
    void post(Transfer flush) {
        RegistrationTable.Registration registration = requireNonNull(requireNonNull(flush.region).registration);
        long start = Clock.nanoTime();
        for (int rail = 0; rail < self.length; rail++) {
            MemoryRegistrar.Entry entry = registration.entries.get(rail);
            while (!endpoint.rails[rail].readByte(
                    sink.address(),
                    sinkRegion.descriptor(rail),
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
