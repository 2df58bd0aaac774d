package dev.ringway.ncclnet;

import dev.ringway.ofi.binding.Memory;
import dev.ringway.ofi.connection.Connection;
import dev.ringway.ofi.connection.Handles;
import dev.ringway.ofi.connection.ReceiveGroup;
import dev.ringway.ofi.connection.Region;

/** One of NCCL's sending or receiving comms: a connection, and the memory registered for it. Any thread may use it. */
final class Comm {
    private record Registered(long handle, Region region) {}

    private final long handle;
    private final Endpoints.Lease lease;
    private final Connection connection;
    private final Handles<Registered> regions = new Handles<>();

    /** Holds the arguments of one {@code irecv}. NCCL never makes two at once on a comm. */
    private final ReceiveGroup group = new ReceiveGroup();

    /** Replaces a null memory handle, which NCCL may pass for an empty message. */
    private final Region nothing;

    Comm(long handle, Endpoints.Lease lease, Connection connection) {
        this.handle = handle;
        this.lease = lease;
        this.connection = connection;
        this.nothing = connection.endpoint().register(Memory.host(0, 0));
    }

    long handle() {
        return handle;
    }

    Device device() {
        return lease.device();
    }

    Connection connection() {
        return connection;
    }

    ReceiveGroup group() {
        return group;
    }

    long register(Memory memory) {
        Region region = connection.endpoint().register(memory);
        return regions.add(number -> new Registered(number, region)).handle;
    }

    Region region(long memory) {
        return memory == 0 ? nothing : Plugin.known(regions.get(memory), "memory handle").region;
    }

    /** When it aborts, NCCL deregisters and frees buffers that are in use, and only then closes the comm. */
    void deregister(long memory) {
        if (memory != 0) {
            Region region = Plugin.known(regions.remove(memory), "memory handle").region;
            connection.stopUsing(region);
            region.close();
        }
    }

    void close() {
        connection.close();
        regions.values().forEach(registered -> registered.region.close());
        lease.release();
    }
}
