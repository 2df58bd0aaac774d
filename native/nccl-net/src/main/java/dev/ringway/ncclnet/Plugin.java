package dev.ringway.ncclnet;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ringway.internal.support.Variables;
import dev.ringway.natives.C;
import dev.ringway.natives.Libc;
import dev.ringway.ofi.binding.FabricException;
import dev.ringway.ofi.binding.FabricException.Origin;
import dev.ringway.ofi.binding.Memory;
import dev.ringway.ofi.connection.Connection;
import dev.ringway.ofi.connection.Handles;
import dev.ringway.ofi.connection.Inbound;
import dev.ringway.ofi.connection.ListenerAddress;
import dev.ringway.ofi.connection.Outbound;
import dev.ringway.ofi.connection.Region;
import dev.ringway.ofi.connection.Timeouts;
import dev.ringway.ofi.connection.Transfer;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The functions of NCCL's table, named as there and the same for every version. Pointers are longs, a result other than
 * success is an exception, and NCCL's threads call at the same time.
 *
 * <p>What NCCL takes for pointers to comms, memory handles and requests are {@link Handles}, so a stale one is an error
 * and not a crash. A request is its comm's handle plus the slot of its transfer.
 */
final class Plugin {
    private final Vendor vendor;
    private final Variables variables;
    private final NcclLog log;
    private final Handles<Long> contexts = new Handles<>();
    private final Handles<Acceptor> acceptors = new Handles<>();
    private final Handles<Comm> comms = new Handles<>();

    /** Connections that have yet to be answered. NCCL knows an attempt only by the handle that it was given. */
    private final Map<ListenerAddress, Comm> connecting = new ConcurrentHashMap<>();

    private volatile @Nullable Endpoints endpoints;

    Plugin(Vendor vendor, Variables variables, NcclLog log) {
        this.vendor = vendor;
        this.variables = variables;
        this.log = log;
    }

    /** Tables before v11 have no context, and never finalize, so their context stays open. */
    synchronized void init(long logger, long contextOut) {
        log.use(logger);
        if (endpoints == null) {
            Timeouts timeouts = Timeouts.of(variables);
            endpoints =
                    new Endpoints(new DeviceDiscovery(vendor, variables, timeouts, log::info).devices(), timeouts, log);
            if (!variables.has("NCCL_PROTO")) {
                // LL128 has the GPU watch a flag in each 128 bytes, and no provider promises that they land whole.
                Libc.setenv("NCCL_PROTO", "^LL128");
                log.info("setting NCCL_PROTO=^LL128");
            }
        }
        long context = contexts.add(Long::valueOf);
        if (contextOut != 0) {
            put(contextOut, context);
        }
    }

    /** NCCL also calls this after an {@code init} that failed. */
    synchronized void finalizeContext(long context) {
        if (contexts.remove(context) != null && contexts.values().isEmpty()) {
            // An aborted communicator leaves behind what it was still connecting.
            connecting.clear();
            acceptors.values().forEach(acceptor -> closeListen(acceptor.handle()));
            comms.values().forEach(comm -> closeComm(comm.handle()));
        }
    }

    /** Stops all use of libfabric, whose destructor is about to run, and tells the peers. */
    void exit() {
        log.use(0);
        Endpoints open = endpoints;
        if (open != null) {
            open.closeAll();
        }
    }

    private Endpoints endpoints() {
        return known(endpoints, "plugin, as init has not succeeded");
    }

    void devices(long countOut) {
        C.MEMORY.set(JAVA_INT, countOut, endpoints().deviceCount());
    }

    void getProperties(int version, int device, long propertiesOut) {
        DeviceProperties.write(version, endpoints().device(device), propertiesOut);
    }

    void listen(int device, long handleOut, long listenerOut) {
        put(listenerOut, 0);
        Acceptor acceptor = endpoints().lease(device, lease -> acceptors.add(handle -> new Acceptor(handle, lease)));
        C.at(handleOut, ListenerAddress.BYTES)
                .copyFrom(MemorySegment.ofArray(acceptor.listenerAddress().toBytes()));
        put(listenerOut, acceptor.handle());
    }

    void connect(int device, long handle, long commOut) {
        put(commOut, 0);
        ListenerAddress listenerAddress =
                ListenerAddress.of(C.at(handle, ListenerAddress.BYTES).toArray(JAVA_BYTE));
        Comm comm = connecting.remove(listenerAddress);
        if (comm == null) {
            comm = endpoints()
                    .lease(device, lease -> open(lease, lease.endpoint().connect(listenerAddress)));
        }
        try {
            if (((Outbound) comm.connection()).isConnected()) {
                put(commOut, comm.handle());
            } else {
                connecting.put(listenerAddress, comm);
            }
        } catch (FabricException e) {
            closeComm(comm.handle());
            throw e;
        }
    }

    void accept(long listener, long commOut) {
        put(commOut, 0);
        Acceptor acceptor = known(acceptors.get(listener), "listener");
        Inbound connection = acceptor.poll(endpoints().timeouts().timeout());
        if (connection != null) {
            put(commOut, open(acceptor.lease().share(), connection).handle());
        }
    }

    private Comm open(Endpoints.Lease lease, Connection connection) {
        return comms.add(handle -> new Comm(handle, lease, connection));
    }

    /** Serves {@code regMrDmaBuf} too. For {@code regMr} the descriptor is -1. */
    void regMr(long handle, long data, long bytes, int type, long offset, int dmabuf, long memoryOut) {
        put(memoryOut, 0);
        Comm comm = comm(handle);
        int needed = dmabuf >= 0 ? Device.DMABUF : type;
        if ((type != Device.HOST && type != Device.GPU) || (comm.device().pointers() & needed) == 0) {
            throw new IllegalArgumentException(comm.device().name() + " does not offer memory of type " + type
                    + (dmabuf >= 0 ? " as a dmabuf" : ""));
        }
        boolean onHost = type == Device.HOST;
        put(
                memoryOut,
                comm.register(new Memory(
                        data,
                        bytes,
                        onHost ? Memory.Kind.HOST : vendor.kind,
                        onHost ? 0 : vendor.deviceOf(data),
                        dmabuf,
                        offset)));
    }

    void deregMr(long handle, long memory) {
        comm(handle).deregister(memory);
    }

    void isend(long handle, long data, long bytes, long memory, long requestOut) {
        put(requestOut, 0);
        Comm comm = comm(handle);
        if (!(comm.connection() instanceof Outbound connection)) {
            throw new IllegalStateException("a receiving comm cannot send");
        }
        answer(requestOut, comm, connection.send(data, bytes, comm.region(memory)));
    }

    /** Takes arrays of one element. The sizes are {@code int}s in v8, and wide after it. */
    void irecv(long handle, int count, long data, long sizes, int wide, long memories, long requestOut) {
        put(requestOut, 0);
        Comm comm = comm(handle);
        long capacity = wide != 0 ? get(sizes) : C.MEMORY.get(JAVA_INT, sizes);
        answer(requestOut, comm, inbound(comm, count).receive(get(data), capacity, comm.region(get(memories))));
    }

    void iflush(long handle, int count, long data, long sizes, long memories, long requestOut) {
        put(requestOut, 0);
        Comm comm = comm(handle);
        Inbound connection = inbound(comm, count);
        Region region = comm.region(get(memories));
        if (!region.isOnHost() && C.MEMORY.get(JAVA_INT, sizes) > 0) {
            answer(requestOut, comm, connection.flush(get(data), region));
        }
    }

    private static Inbound inbound(Comm comm, int count) {
        if (count != 1 || !(comm.connection() instanceof Inbound connection)) {
            throw new IllegalStateException(
                    count != 1 ? "maxRecvs is 1, not " + count : "a sending comm cannot receive");
        }
        return connection;
    }

    private static void answer(long requestOut, Comm comm, @Nullable Transfer transfer) {
        if (transfer != null) {
            put(requestOut, comm.handle() | transfer.slot());
        }
    }

    void test(long request, long doneOut, long sizeOut) {
        C.MEMORY.set(JAVA_INT, doneOut, 0);
        Connection connection = comm(request).connection();
        long bytes = known(connection.transfer((int) (request & Handles.SPARE_BITS)), "request")
                .poll();
        if (bytes == Transfer.PENDING) {
            // NCCL polls only its oldest request, which may be waiting for the very one that failed.
            FabricException fault = connection.endpoint().fault();
            if (fault != null) {
                throw fault;
            }
            return;
        }
        if (sizeOut != 0) {
            C.MEMORY.set(JAVA_INT, sizeOut, (int) bytes);
        }
        C.MEMORY.set(JAVA_INT, doneOut, 1);
    }

    /** Serves {@code closeSend} and {@code closeRecv}. */
    void closeComm(long handle) {
        known(comms.remove(handle), "comm").close();
    }

    void closeListen(long listener) {
        known(acceptors.remove(listener), "listener").close();
    }

    private Comm comm(long handle) {
        return known(comms.get(handle), "comm");
    }

    static <T> T known(@Nullable T found, String what) {
        if (found == null) {
            throw new FabricException(Origin.CALLER, "there is no such " + what);
        }
        return found;
    }

    private static long get(long pointer) {
        return C.MEMORY.get(JAVA_LONG, pointer);
    }

    private static void put(long pointer, long value) {
        C.MEMORY.set(JAVA_LONG, pointer, value);
    }
}
