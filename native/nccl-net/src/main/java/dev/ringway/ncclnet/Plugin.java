package dev.ringway.ncclnet;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNullElse;

import dev.ringway.internal.support.Variables;
import dev.ringway.natives.C;
import dev.ringway.natives.Libc;
import dev.ringway.ofi.binding.Cards;
import dev.ringway.ofi.binding.FabricException;
import dev.ringway.ofi.binding.FabricException.Origin;
import dev.ringway.ofi.binding.Libfabric;
import dev.ringway.ofi.binding.Memory;
import dev.ringway.ofi.connection.Connection;
import dev.ringway.ofi.connection.Handles;
import dev.ringway.ofi.connection.Inbound;
import dev.ringway.ofi.connection.ListenerAddress;
import dev.ringway.ofi.connection.Outbound;
import dev.ringway.ofi.connection.ReceiveGroup;
import dev.ringway.ofi.connection.Region;
import dev.ringway.ofi.connection.Timeouts;
import dev.ringway.ofi.connection.Transfer;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The functions of NCCL's table, named as there and the same for every version. Pointers are longs, a result other than
 * success is an exception, and NCCL's threads call at the same time.
 *
 * <p>What NCCL takes for pointers to comms, memory handles and requests are {@link Handles}, so a stale one is an error
 * and not a crash. A request is its comm's handle plus the slot of its transfer.
 */
final class Plugin {
    /** The name in the tables, by which {@code NCCL_NET} chooses them. */
    private static final String NAME = "Ringway";

    private final Vendor vendor;
    private final Variables variables;
    private final NcclLog log;
    private final Handles<Long> contexts = new Handles<>();
    private final Handles<Acceptor> acceptors = new Handles<>();
    private final Handles<Comm> comms = new Handles<>();

    /** Connections that have yet to be answered. NCCL knows an attempt only by the handle that it was given. */
    private final Map<ListenerAddress, Comm> connecting = new ConcurrentHashMap<>();

    /** What the first {@code init} that succeeds has set up. */
    private record Started(DeviceTable devices, Endpoints endpoints) {}

    private volatile @Nullable Started started;

    Plugin(Vendor vendor, Variables variables, NcclLog log) {
        this.vendor = vendor;
        this.variables = variables;
        this.log = log;
    }

    /** Tables before v11 have no context, and never finalize, so their context stays open. */
    synchronized void init(int version, long logger, long contextOut) {
        log.use(logger);
        if (started == null) {
            started = start(version);
        }
        if (contextOut == 0 || contexts.values().isEmpty()) {
            devices().restart();
        }
        long context = contexts.add(Long::valueOf);
        if (contextOut != 0) {
            put(contextOut, context);
        }
    }

    private Started start(int version) {
        Timeouts timeouts = Timeouts.of(variables);
        log.info(Libfabric.load(variables) + ", on Java " + Runtime.version() + " in "
                + System.getProperty("java.home"));
        Network network = Network.discover(variables, Machine.LOCAL, () -> vendor.load(variables), log::info);
        network.describe(variables).forEach(log::info);
        network.warnings().forEach(log::warn);
        Topology topology = Topology.plan(network, version, variables);
        // Older releases start every plugin, even one that NCCL_NET rules out.
        if (requireNonNullElse(variables.get("NCCL_NET"), NAME).equalsIgnoreCase(NAME)) {
            network.settings(variables).forEach(this::set);
            topology.settings().forEach(this::set);
            topology.file().ifPresent(xml -> set("NCCL_TOPO_FILE", TopologyFile.publish(xml)));
        }
        return new Started(
                new DeviceTable(
                        topology.offered(),
                        network.machine().hostId(variables),
                        network.platform().latencyMicros()),
                new Endpoints(timeouts, log));
    }

    private void set(String variable, String value) {
        Libc.setenv(variable, value);
        log.info("setting " + variable + "=" + value);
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
        Started open = started;
        if (open != null) {
            open.endpoints.closeAll();
        }
    }

    private Started started() {
        return known(started, "plugin, as init has not succeeded");
    }

    private Endpoints endpoints() {
        return started().endpoints;
    }

    private DeviceTable devices() {
        return started().devices;
    }

    void devices(long countOut) {
        C.MEMORY.set(JAVA_INT, countOut, devices().count());
    }

    void getProperties(int version, int device, long propertiesOut) {
        devices().properties(device).write(version, propertiesOut);
    }

    /** Takes a count of devices, followed by their numbers. */
    void makeVDevice(long indexOut, long members) {
        int count = C.MEMORY.get(JAVA_INT, members);
        if (count < 1 || count > Cards.MAX_RAILS) {
            throw new IllegalArgumentException("a device is made of 1 to " + Cards.MAX_RAILS + " others, not " + count);
        }
        int index = devices()
                .merge(IntStream.rangeClosed(1, count)
                        .mapToObj(i -> intAt(members, i))
                        .toList());
        if (count > 1) {
            log.info("merged device " + index + " is " + devices().get(index));
        }
        C.MEMORY.set(JAVA_INT, indexOut, index);
    }

    void listen(int device, long handleOut, long listenerOut) {
        put(listenerOut, 0);
        Acceptor acceptor =
                endpoints().lease(devices().get(device), lease -> acceptors.add(handle -> new Acceptor(handle, lease)));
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
                    .lease(
                            devices().get(device),
                            lease -> open(lease, lease.endpoint().connect(listenerAddress)));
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

    void isend(long handle, long data, long bytes, int tag, long memory, long requestOut) {
        put(requestOut, 0);
        Comm comm = comm(handle);
        if (!(comm.connection() instanceof Outbound connection)) {
            throw new IllegalStateException("a receiving comm cannot send");
        }
        answer(requestOut, comm, connection.send(data, bytes, comm.region(memory), tag));
    }

    /** Takes arrays with an element for each buffer. The sizes are {@code int}s up to v8, and wide after it. */
    void irecv(long handle, int count, long data, long sizes, int wide, long tags, long memories, long requestOut) {
        put(requestOut, 0);
        Comm comm = comm(handle);
        ReceiveGroup group = comm.group().resize(count);
        for (int i = 0; i < count; i++) {
            long capacity = wide != 0 ? longAt(sizes, i) : intAt(sizes, i);
            group.set(i, longAt(data, i), capacity, comm.region(longAt(memories, i)), intAt(tags, i));
        }
        answer(requestOut, comm, inbound(comm).receive(group));
    }

    /** A group's buffers are all in one GPU, and a read of any of them pushes the earlier writes to the rest. */
    void iflush(long handle, int count, long data, long sizes, long memories, long requestOut) {
        put(requestOut, 0);
        Comm comm = comm(handle);
        Inbound connection = inbound(comm);
        for (int i = count - 1; i >= 0; i--) {
            Region region = comm.region(longAt(memories, i));
            if (intAt(sizes, i) > 0 && !region.isOnHost()) {
                answer(requestOut, comm, connection.flush(longAt(data, i), region));
                return;
            }
        }
    }

    private static Inbound inbound(Comm comm) {
        if (!(comm.connection() instanceof Inbound connection)) {
            throw new IllegalStateException("a sending comm cannot receive");
        }
        return connection;
    }

    private static void answer(long requestOut, Comm comm, @Nullable Transfer transfer) {
        if (transfer != null) {
            put(requestOut, comm.handle() | transfer.slot());
        }
    }

    void test(long request, long doneOut, long sizesOut) {
        C.MEMORY.set(JAVA_INT, doneOut, 0);
        Connection connection = comm(request).connection();
        long bytes = known(connection.transfer((int) (request & Handles.SPARE_BITS)), "request")
                .poll(sizesOut);
        if (bytes == Transfer.PENDING) {
            // NCCL polls only its oldest request, which may be waiting for the very one that failed.
            FabricException fault = connection.endpoint().fault();
            if (fault != null) {
                throw fault;
            }
            return;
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

    private static long longAt(long array, int index) {
        return C.MEMORY.get(JAVA_LONG, array + (long) index * Long.BYTES);
    }

    private static int intAt(long array, int index) {
        return C.MEMORY.get(JAVA_INT, array + (long) index * Integer.BYTES);
    }

    private static void put(long pointer, long value) {
        C.MEMORY.set(JAVA_LONG, pointer, value);
    }
}
