package dev.ringway.internal.group;

import dev.ringway.CollectiveException;
import dev.ringway.internal.call.Purpose;
import dev.ringway.internal.dispatch.StreamLaunch;
import dev.ringway.internal.memory.SharedFolder;
import dev.ringway.internal.progress.Driver;
import dev.ringway.internal.progress.Task;
import dev.ringway.internal.spi.StreamBackend;
import dev.ringway.internal.transport.Lanes;
import dev.ringway.internal.window.WindowGroup;
import dev.ringway.spi.Accelerator;
import dev.ringway.spi.Backend;
import dev.ringway.spi.DeviceStream;
import dev.ringway.spi.Operation;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Gives a group's windows what they need of the group. Any thread may use it. */
final class GroupWindows implements WindowGroup {
    private final Job job;
    private final LiveGroup group;
    private final GroupMembership membership;
    private final CallSubmitter submitter;

    GroupWindows(Job job, LiveGroup group) {
        this.job = job;
        this.group = group;
        this.membership = group.lifecycle.membership;
        this.submitter = group.lifecycle.submitter;
    }

    @Override
    public int rank() {
        return membership.rank();
    }

    @Override
    public int size() {
        return membership.size();
    }

    @Override
    public Driver driver() {
        return submitter.driver;
    }

    @Override
    public List<Integer> neighbours() {
        return membership.hosts().topology(membership.members()).hostOf(rank()).stream()
                .filter(other -> other != rank())
                .toList();
    }

    @Override
    public @Nullable SharedFolder sharedFolder() {
        return job.settings.transports().getFirst().equals("shm") ? job.sharedFolder() : null;
    }

    @Override
    public List<Lanes> lanes() {
        GroupMembership.Connections connections = membership.connections();
        return connections == null
                ? List.of(Lanes.NONE, Lanes.NONE)
                : connections.lanes().windowLanes();
    }

    @Override
    public void barrier(Purpose purpose, @Nullable String detail) {
        submitter.runOnBehalf(purpose, call -> {
            submitter.arguments.barrier(call);
            call.setDetail(detail);
        });
    }

    @Override
    public List<byte[]> allGather(byte[] bytes) {
        return group.byteCollectives.allGather(Purpose.WINDOW, bytes);
    }

    @Override
    public void run(Purpose purpose, int peer, PeerWork work) {
        Task task = submitter.enterMessage();
        try {
            fill(task, purpose, peer);
            task.starter = work;
            submitter.drive(task, work.isConfined());
        } finally {
            submitter.leaveMessage(task);
        }
    }

    private void fill(Task task, Purpose purpose, int peer) {
        task.call.setPurpose(purpose);
        boolean sends = purpose == Purpose.PUT || purpose == Purpose.SIGNAL || purpose == Purpose.FENCE;
        submitter.arguments.windowAccess(task.call, sends ? Operation.SEND : Operation.RECEIVE, peer);
    }

    @Override
    public <T> T withLibrary(Accelerator device, Function<@Nullable Backend, T> action) {
        return group.withLibrary(device, "window", action);
    }

    @Override
    public void enqueue(DeviceStream stream, Runnable call) {
        group.streams.requireUsable();
        group.streams.registerWith(stream);
        try {
            call.run();
        } catch (CollectiveException e) {
            throw submitter.progress.fail(e);
        }
    }

    @Override
    public void monitorWait(DeviceStream stream, int peer, StreamBackend.Batch wait) {
        Task task = new Task();
        fill(task, Purpose.AWAIT_SIGNAL, peer);
        group.streams.submit(group.streams.queue.monitorOf(task, new StreamLaunch(wait)), stream);
    }

    @Override
    public void awaitIdle(DeviceStream stream) {
        group.streams.awaitIdle(stream);
    }
}
