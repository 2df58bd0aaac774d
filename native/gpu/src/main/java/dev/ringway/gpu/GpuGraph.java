package dev.ringway.gpu;

import dev.ringway.Buffer;
import dev.ringway.CollectiveException;
import dev.ringway.internal.memory.HostBuffer;
import dev.ringway.spi.DeviceBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Work that {@link GpuStream#capture} recorded, and that runs again on the same memory at the cost of one launch. Every
 * rank must launch its graph where the others launch theirs, which is not checked. Close it before the groups whose
 * calls it holds. One thread at a time may use it.
 */
public final class GpuGraph implements AutoCloseable {
    /** The buffers and groups that the recorded work refers to by raw handles. */
    static final class Dependencies {
        final StreamClients groups = new StreamClients();

        private final List<Buffer> buffers = new ArrayList<>();
        private final Set<Lifetime> seen = new HashSet<>();

        void add(Buffer buffer) {
            if (!(buffer instanceof GpuBuffer onDevice) || seen.add(onDevice.lifetime)) {
                buffers.add(buffer);
            }
        }

        /** Notes memory that the graph allocates itself on each run. */
        void ownScratch(GpuBuffer buffer) {
            seen.add(buffer.lifetime);
        }

        private void require() {
            groups.requireUsable();
            for (int i = 0; i < buffers.size(); i++) {
                Buffer buffer = buffers.get(i);
                if (buffer instanceof HostBuffer host ? !host.isUsable() : !((DeviceBuffer) buffer).isOpen()) {
                    throw new IllegalStateException("the graph uses " + buffer + ", which has been closed");
                }
            }
        }
    }

    private final long executable;
    private final Dependencies dependencies;
    private final Lifetime lifetime;

    GpuGraph(Device device, long graph, Dependencies dependencies) {
        long instance;
        try {
            instance = Driver.create(device, DriverFunction.GRAPH_INSTANTIATE, graph, 0L);
        } finally {
            Driver.call(device, DriverFunction.GRAPH_DESTROY, graph);
        }
        this.executable = instance;
        this.dependencies = dependencies;
        this.lifetime = Lifetime.owning(
                "a graph of " + device, () -> Driver.call(device, DriverFunction.GRAPH_EXEC_DESTROY, instance));
    }

    /**
     * Queues one run of the work.
     *
     * @param stream a stream of the same GPU
     * @throws IllegalStateException if a buffer or a group that the work uses has been closed
     * @throws CollectiveException if such a group has failed
     */
    public void launch(GpuStream stream) {
        lifetime.requireOpen();
        dependencies.require();
        Driver.launchGraph(executable, stream.enter());
        stream.clients.addAll(dependencies.groups);
    }

    /** Frees the graph, once its runs have ended. Closing twice is harmless. */
    @Override
    public void close() {
        lifetime.close();
    }
}
