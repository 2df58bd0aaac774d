package dev.ringway.ofi.connection;

import dev.ringway.ofi.binding.Memory;
import org.jspecify.annotations.Nullable;

/** One holder's claim on registered memory. Transfers name the region that their buffer lies in. */
public final class Region implements AutoCloseable {
    private final Endpoint endpoint;
    final Memory memory;

    /** Null if no rail needs to know this memory. */
    final Registry.@Nullable Registration registration;

    private boolean closed;

    Region(Endpoint endpoint, Memory memory, Registry.@Nullable Registration registration) {
        this.endpoint = endpoint;
        this.memory = memory;
        this.registration = registration;
    }

    public boolean isOnHost() {
        return memory.kind() == Memory.Kind.HOST;
    }

    boolean serves(Endpoint user, long address, long bytes) {
        return user == endpoint && !closed && (bytes == 0 || memory.holds(address, bytes));
    }

    long descriptor(int rail) {
        return registration == null ? 0 : registration.entries.get(rail).descriptor();
    }

    /** Gives up the claim. No transfer in the region may be under way. */
    @Override
    public void close() {
        synchronized (endpoint) {
            if (!closed && registration != null) {
                endpoint.registry.release(registration, memory);
            }
            closed = true;
        }
    }
}
