package dev.ringway.ofi.connection;

import static java.util.Objects.requireNonNull;

import dev.ringway.ofi.binding.Memory;
import dev.ringway.ofi.binding.MemoryRegistrar;
import org.jspecify.annotations.Nullable;

/** One user's reference to registered memory. Each transfer names the region that its buffer lies in. */
public final class Region implements AutoCloseable {
    private final Endpoint endpoint;
    final Memory memory;

    /** Null if no rail needs to know this memory. */
    final RegistrationTable.@Nullable Registration registration;

    private volatile boolean closed;

    Region(Endpoint endpoint, Memory memory, RegistrationTable.@Nullable Registration registration) {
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

    /** Returns its registration on a rail. A region of GPU memory has one, and so has any that writes go to. */
    MemoryRegistrar.Entry entry(int rail) {
        return requireNonNull(registration).entries.get(rail);
    }

    /** Drops the reference. No transfer in the region may be in progress. */
    @Override
    public void close() {
        synchronized (endpoint.registry.lock) {
            if (!closed && registration != null) {
                endpoint.registry.release(registration, memory);
            }
            closed = true;
        }
    }
}
