package dev.ringway.ofi.connection;

import dev.ringway.ofi.binding.Card;
import dev.ringway.ofi.binding.FabricException;
import dev.ringway.ofi.binding.Memory;
import dev.ringway.ofi.binding.MemoryRegistrar;
import dev.ringway.ofi.binding.Rail;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Registers memory on all of an endpoint's rails, and shares each registration among the regions that lie in it.
 *
 * <p>Nothing is kept past its last region, so nobody has to watch for memory being unmapped. For the same reason a
 * registration takes on new regions only while some region covers all of it: the rest might since have been mapped
 * anew.
 */
final class RegistrationTable {
    private static final long PAGE_BYTES = 4096;

    static final class Registration {
        final Memory memory;
        final List<MemoryRegistrar.Entry> entries = new ArrayList<>();
        private int regions;
        private int wholeRegions;

        private Registration(Memory memory) {
            this.memory = memory;
        }
    }

    /**
     * Guards this table. Pinning a gigabyte takes long, so it is the endpoint's own lock only if the provider needs
     * that. It is never taken before the endpoint's.
     */
    final Object lock;

    private final Endpoint endpoint;
    private final boolean needsHostMemory;
    private final TreeMap<Long, Registration> byAddress = new TreeMap<>();

    RegistrationTable(Endpoint endpoint) {
        this.endpoint = endpoint;
        this.lock = Stream.of(endpoint.rails).map(Rail::card).allMatch(Card::isThreadSafe) ? new Object() : endpoint;
        this.needsHostMemory = Stream.of(endpoint.rails).map(Rail::card).anyMatch(Card::registersHostMemory);
    }

    Region register(Memory memory) {
        if (memory.bytes() == 0 || (memory.kind() == Memory.Kind.HOST && !needsHostMemory)) {
            return new Region(endpoint, memory, null);
        }
        Memory pages = pagesOf(memory);
        Map.Entry<Long, Registration> nearest = byAddress.floorEntry(pages.address());
        Registration registration =
                nearest != null && covers(nearest.getValue().memory, pages) ? nearest.getValue() : create(pages);
        registration.regions++;
        registration.wholeRegions += pages.bytes() == registration.memory.bytes() ? 1 : 0;
        return new Region(endpoint, memory, registration);
    }

    private static Memory pagesOf(Memory memory) {
        if (memory.kind() != Memory.Kind.HOST || memory.dmabuf() >= 0) {
            return memory;
        }
        long start = memory.address() & -PAGE_BYTES;
        return Memory.host(start, (memory.end() + PAGE_BYTES - 1 & -PAGE_BYTES) - start);
    }

    private static boolean covers(Memory registered, Memory wanted) {
        return registered.kind() == wanted.kind() && registered.holds(wanted.address(), wanted.bytes());
    }

    private Registration create(Memory pages) {
        Registration registration = new Registration(pages);
        try {
            for (Rail rail : endpoint.rails) {
                registration.entries.add(rail.registrar().register(pages, pages.kind() != Memory.Kind.HOST));
            }
        } catch (FabricException e) {
            destroy(registration);
            throw e;
        }
        byAddress.put(pages.address(), registration);
        return registration;
    }

    void release(Registration registration, Memory memory) {
        if (pagesOf(memory).bytes() == registration.memory.bytes() && --registration.wholeRegions == 0) {
            byAddress.remove(registration.memory.address(), registration);
        }
        if (--registration.regions == 0) {
            destroy(registration);
        }
    }

    private void destroy(Registration registration) {
        for (int i = 0; i < registration.entries.size(); i++) {
            endpoint.rails[i].registrar().deregister(registration.entries.get(i));
        }
    }
}
