package dev.ringway.ncclnet;

import dev.ringway.ofi.connection.Endpoint;
import dev.ringway.ofi.connection.Timeouts;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;

/**
 * The endpoints that are open on the devices. There is one for each thread that listens or connects, which in
 * NCCL means one for each communicator: so communicators neither share a lock nor fail together. Any thread may use
 * this.
 */
final class Endpoints {
    private final Timeouts timeouts;
    private final NcclLog log;
    private final List<Lease> open = new ArrayList<>();

    Endpoints(Timeouts timeouts, NcclLog log) {
        this.timeouts = timeouts;
        this.log = log;
    }

    Timeouts timeouts() {
        return timeouts;
    }

    /**
     * Creates an object that holds a lease on this thread's endpoint. The object must release the lease when it closes.
     */
    <T> T lease(Device device, Function<Lease, T> holder) {
        Lease lease = find(device);
        try {
            return holder.apply(lease);
        } catch (RuntimeException e) {
            lease.release();
            throw e;
        }
    }

    private synchronized Lease find(Device device) {
        long thread = Thread.currentThread().threadId();
        for (Lease lease : open) {
            if (lease.thread == thread && lease.device.equals(device) && lease.endpoint.fault() == null) {
                return lease.share();
            }
        }
        open.add(new Lease(
                thread, device, Endpoint.open(device.cards(), device.gpuDirect().reach(), timeouts)));
        return open.getLast();
    }

    void closeAll() {
        List<Lease> all;
        synchronized (this) {
            all = List.copyOf(open);
        }
        // The endpoints close in parallel, because each may wait a moment for a peer that has gone.
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            all.forEach(lease -> threads.execute(lease.endpoint::close));
        }
    }

    /** An endpoint with a reference count. */
    final class Lease {
        private final long thread;
        private final Device device;
        private final Endpoint endpoint;
        private int shares = 1;

        private Lease(long thread, Device device, Endpoint endpoint) {
            this.thread = thread;
            this.device = device;
            this.endpoint = endpoint;
        }

        Device device() {
            return device;
        }

        Endpoint endpoint() {
            return endpoint;
        }

        Lease share() {
            synchronized (Endpoints.this) {
                shares++;
                return this;
            }
        }

        void release() {
            synchronized (Endpoints.this) {
                if (--shares > 0) {
                    return;
                }
                open.remove(this);
            }
            endpoint.close();
            log.info("closed " + endpoint + ", whose rails sent " + endpoint.sentBytes() + " bytes");
        }
    }
}
