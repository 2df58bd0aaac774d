package dev.ringway.internal.health.control;

import static java.util.Objects.requireNonNull;

import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.health.CallLog;
import dev.ringway.internal.health.Failure;
import dev.ringway.internal.health.FailureDetector;
import dev.ringway.internal.health.JobRanks;
import dev.ringway.internal.health.JobStatus;
import dev.ringway.internal.health.Quorum;
import dev.ringway.internal.health.Stall;
import dev.ringway.internal.health.monitor.GroupMonitor;
import dev.ringway.internal.health.monitor.MonitorMessage;
import dev.ringway.internal.health.monitor.MonitorNetwork;
import dev.ringway.internal.health.monitor.Round;
import dev.ringway.internal.support.net.Connection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * One rank's end of one group in the {@link ControlPlane}. It translates between the group's ranks and the job's
 * members, and hands work from other threads to the group's {@link GroupMonitor}. Any thread may use it, except where a
 * method says otherwise.
 */
public final class GroupEndpoint implements FailureDetector {
    /** Takes the control traffic by which a group's lanes are opened. Only the control thread calls it. */
    public interface LaneHandler {
        /** Opens the lane to a peer that has asked for it. */
        void open(int channel, int peer);

        /** Accepts or declines a peer's offer of a lane. */
        void answer(Connection connection, ControlMessage.LaneOffer offer);

        void close();
    }

    private static final long MAX_TIMER_NANOS = 1_000_000_000;

    final GroupMonitor monitor;
    private final ControlPlane plane;
    private final long id;
    private final List<Integer> members;
    private final Map<Integer, Integer> rankOfMember = new HashMap<>();
    private final int rank;
    private final CallLog calls;
    private @Nullable LaneHandler lanes;
    private volatile @Nullable Throwable controlThreadFailure;

    GroupEndpoint(ControlPlane plane, long id, List<Integer> members, CallLog calls, Quorum quorum) {
        this.plane = plane;
        this.id = id;
        this.members = members;
        members.forEach(member -> rankOfMember.put(member, rankOfMember.size()));
        this.rank = rankOf(plane.table.self());
        this.calls = calls;
        this.monitor = new GroupMonitor(rank, members.size(), new GroupNetwork(), calls, plane.timeouts, quorum);
    }

    /** Starts to take part in the group, without waiting. */
    public void start(LaneHandler handler) {
        plane.network.execute(() -> {
            lanes = handler;
            plane.join(this);
        });
    }

    /** Returns a future that tells whether every rank joined the group before it failed. */
    public CompletableFuture<Boolean> started() {
        return monitor.started();
    }

    /** Starts to agree with the other survivors on who they are, and on the AND of their values. */
    public CompletableFuture<MonitorMessage.Decision> agree(Round.Kind kind, boolean value) {
        CompletableFuture<MonitorMessage.Decision> outcome = new CompletableFuture<>();
        plane.network.execute(() -> monitor.agree(kind, value, outcome));
        return outcome;
    }

    /** Keeps the ranks that stay in this group from counting this one as ended when it leaves. */
    public void moveOn() {
        plane.network.execute(monitor::moveOn);
    }

    public long id() {
        return id;
    }

    public int rank() {
        return rank;
    }

    public int size() {
        return members.size();
    }

    public Member member(int other) {
        return plane.table.get(memberNumber(other));
    }

    @Override
    public AtomicReference<@Nullable Failure> failure() {
        return monitor.failure();
    }

    @Override
    public CollectiveException exception(@Nullable Throwable localCause) {
        return toException(requireNonNull(failure().get()), localCause != null ? localCause : controlThreadFailure);
    }

    /** Returns a failure of this group as an exception that also gives the ranks in the job. */
    public CollectiveException toException(Failure failure, @Nullable Throwable cause) {
        return new CollectiveException(failure.reason(), failure.ranks(), explain(failure.text()), cause);
    }

    private String explain(String message) {
        return JobRanks.explain(message, size(), other -> member(other).nameInJob());
    }

    /** Tells the other ranks that this one has left, although its lanes stay open until it closes the group. */
    public void withdraw() {
        plane.network.execute(() -> plane.leave(this));
    }

    /** Fails the group with what a task of the control thread threw. Only that thread may call this. */
    void failWith(Throwable thrown) {
        if (failure().get() == null) {
            controlThreadFailure = thrown;
            monitor.fail(new Failure(
                    Reason.ABORTED, List.of(rank), "rank " + rank + " failed on its control thread: " + thrown));
        }
    }

    @Override
    public void fail(Failure failure) {
        monitor.latch(failure);
        plane.network.execute(() -> monitor.fail(failure));
    }

    @Override
    public void suspect(Failure symptom, long call) {
        plane.network.execute(() -> monitor.suspect(symptom, call));
    }

    @Override
    public void stalled(Stall stall) {
        plane.network.execute(() -> monitor.stalled(stall));
    }

    /** Asks a peer to open a lane to this rank. Only the control thread may call this. */
    public void requestLane(int channel, int peer) {
        plane.links.send(memberNumber(peer), new ControlMessage.LaneRequest(id, channel));
    }

    /**
     * Runs a task once there is a control link to a peer, and never if it is gone. Only the control thread may call
     * this.
     */
    public void whenLinked(int peer, Runnable task) {
        plane.links.whenLinked(memberNumber(peer), task);
    }

    int memberNumber(int other) {
        return members.get(other);
    }

    /** Returns a member's rank in this group, or -1. */
    int rankOf(int member) {
        return rankOfMember.getOrDefault(member, -1);
    }

    LaneHandler lanes() {
        return requireNonNull(lanes);
    }

    List<Integer> members() {
        return members;
    }

    CompletableFuture<JobStatus.OfGroup> inspect() {
        CompletableFuture<JobStatus.OfGroup> report = new CompletableFuture<>();
        monitor.inspect((places, lines) -> report.complete(
                new JobStatus.OfGroup(id, rank, size(), failure().get(), places, lines, calls.recent())));
        return report;
    }

    private final class GroupNetwork implements MonitorNetwork {
        @Override
        public void send(int to, MonitorMessage message) {
            plane.links.send(memberNumber(to), new ControlMessage.Envelope(id, message));
        }

        @Override
        public boolean isLinked(int other) {
            return plane.links.isLinked(memberNumber(other));
        }

        @Override
        public long now() {
            return plane.network.nanoTime();
        }

        @Override
        public void schedule(long delayNanos, Runnable task) {
            // A long delay runs in parts, so that no timer keeps a group in memory after it has been left.
            long part = Math.min(delayNanos, MAX_TIMER_NANOS);
            plane.network.schedule(part, () -> {
                if (part == delayNanos) {
                    task.run();
                } else if (plane.group(id) != null) {
                    schedule(delayNanos - part, task);
                }
            });
        }

        @Override
        public List<Integer> members() {
            return members;
        }

        @Override
        public String explain(String message) {
            return GroupEndpoint.this.explain(message);
        }

        @Override
        public String applicants() {
            return Admissions.describe(plane.admissions.names());
        }

        @Override
        public @Nullable Stall stallElsewhere() {
            for (GroupEndpoint other : plane.groups()) {
                Stall stall = other.id == id ? null : other.monitor.currentStall();
                if (stall != null && stall.blocking()) {
                    return new Stall(
                            stall.call(),
                            stall.description(),
                            stall.awaited().stream().map(other::memberNumber).toList(),
                            stall.waitedNanos(),
                            true,
                            "");
                }
            }
            return null;
        }
    }
}
