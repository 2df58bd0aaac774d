package dev.ringway.ncclnet;

import dev.ringway.internal.support.Deadline;
import dev.ringway.internal.support.TextFormat;
import dev.ringway.ofi.binding.FabricException;
import dev.ringway.ofi.binding.FabricException.Origin;
import dev.ringway.ofi.connection.Inbound;
import dev.ringway.ofi.connection.Listener;
import dev.ringway.ofi.connection.ListenerAddress;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** One of NCCL's listening comms. One thread at a time uses it. */
final class Acceptor {
    private final long handle;
    private final Endpoints.Lease lease;
    private final Queue<Inbound> arrivals = new ConcurrentLinkedQueue<>();
    private final Listener listener;

    /** The deadline starts at the first poll, because NCCL may listen long before its peer has a reason to connect. */
    private @Nullable Deadline deadline;

    Acceptor(long handle, Endpoints.Lease lease) {
        this.handle = handle;
        this.lease = lease;
        this.listener = lease.endpoint().listen(arrivals::add);
    }

    long handle() {
        return handle;
    }

    Endpoints.Lease lease() {
        return lease;
    }

    ListenerAddress listenerAddress() {
        return listener.listenerAddress();
    }

    /** Returns a connection, or null if none has come yet. */
    @Nullable
    Inbound poll(Duration timeout) {
        lease.endpoint().progress();
        FabricException fault = lease.endpoint().fault();
        if (fault != null) {
            throw fault;
        }
        Inbound connection = arrivals.poll();
        if (connection != null) {
            deadline = null;
        } else if (deadline == null) {
            deadline = Deadline.after(timeout);
        } else if (deadline.hasPassed()) {
            throw new FabricException(
                    Origin.PEER,
                    "nobody has connected to " + lease.endpoint() + " in " + TextFormat.duration(timeout.toNanos())
                            + " (RINGWAY_TIMEOUT); the sender's log may say why");
        }
        return connection;
    }

    void close() {
        listener.close();
        arrivals.forEach(Inbound::close);
        lease.release();
    }
}
