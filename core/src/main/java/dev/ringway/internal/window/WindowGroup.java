package dev.ringway.internal.window;

import dev.ringway.internal.call.GroupCall;
import dev.ringway.internal.call.Purpose;
import dev.ringway.internal.memory.SharedFolder;
import dev.ringway.internal.progress.Driver;
import dev.ringway.internal.spi.StreamBackend;
import dev.ringway.internal.transport.Lanes;
import dev.ringway.spi.Accelerator;
import dev.ringway.spi.Backend;
import dev.ringway.spi.DeviceStream;
import dev.ringway.spi.Work;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What windows need of their group. Any thread may use it, and the collectives take one caller at a time. */
public interface WindowGroup {
    /** A call on a window that has to wait for one peer. It is its own starter. Owned by the driving thread. */
    abstract class PeerWork implements Work, Function<GroupCall, Work> {
        final int peer;

        PeerWork(int peer) {
            this.peer = peer;
        }

        /** Returns whether only the caller may touch its memory. */
        public boolean isConfined() {
            return false;
        }

        @Override
        public final Work apply(GroupCall call) {
            return this;
        }

        @Override
        public final List<Integer> awaited() {
            return List.of(peer);
        }
    }

    int rank();

    int size();

    Driver driver();

    /** Returns the other ranks on this host. */
    List<Integer> neighbours();

    /** Returns where shared memory is made, or null if the ranks are not to use any. */
    @Nullable
    SharedFolder sharedFolder();

    /** Returns the two channels that are set aside for windows. */
    List<Lanes> lanes();

    /** Makes a barrier, in which a detail must be equal on all ranks. */
    void barrier(Purpose purpose, @Nullable String detail);

    /** Returns every rank's bytes. This is a collective. */
    List<byte[]> allGather(byte[] bytes);

    /** Has the driver run some work to its end, as it does a blocking message. */
    void run(Purpose purpose, int peer, PeerWork work);

    /** Does as {@link InternalGroup#withLibrary} does. */
    <T> T withLibrary(Accelerator device, Function<@Nullable Backend, T> action);

    /** Has the library put something on a stream, and fails the group if it cannot. */
    void enqueue(DeviceStream stream, Runnable call);

    /** Brings a stream's wait for a peer under the group's time-out. */
    void monitorWait(DeviceStream stream, int peer, StreamBackend.Batch wait);

    /** Waits for a stream's work, within the group's time-out. */
    void awaitIdle(DeviceStream stream);
}
