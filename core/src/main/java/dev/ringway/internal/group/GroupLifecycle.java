package dev.ringway.internal.group;

import dev.ringway.Buffer;
import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.Group;
import dev.ringway.ReduceOp;
import dev.ringway.internal.call.CallHistory;
import dev.ringway.internal.call.FlightRecorder;
import dev.ringway.internal.call.Purpose;
import dev.ringway.internal.dispatch.Router;
import dev.ringway.internal.health.control.Admissions;
import dev.ringway.internal.health.control.ControlPlane;
import dev.ringway.internal.health.control.GroupEndpoint;
import dev.ringway.internal.health.monitor.Round;
import dev.ringway.internal.membership.Growth;
import dev.ringway.internal.membership.LocalGroup;
import dev.ringway.internal.membership.MeetingPlace;
import dev.ringway.internal.membership.Recovery;
import dev.ringway.internal.progress.Driver;
import dev.ringway.internal.progress.Task;
import dev.ringway.internal.support.Backoff;
import dev.ringway.spi.BackendProvider;
import dev.ringway.spi.Operation;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The life of one rank's group: it opens the group's library, makes other groups from it, and closes it. Owned by the
 * caller, except that any thread may close it.
 */
public final class GroupLifecycle implements LocalGroup {
    /** How long late ranks get to find a meeting place that has only just opened. */
    private static final Duration FIRST_ARRIVALS = Duration.ofMillis(600);

    final GroupMembership membership;
    final CallSubmitter submitter;
    final LiveGroup group;
    private final Job job;
    private final Map<Long, Integer> subgroupCalls = new ConcurrentHashMap<>();
    private boolean shrunk;

    GroupLifecycle(Job job, GroupMembership membership, CallSubmitter submitter, Router router) {
        this.job = job;
        this.membership = membership;
        this.submitter = submitter;
        this.group = new LiveGroup(job, this, router);
    }

    public static GroupLifecycle of(Group group) {
        return ((LiveGroup) group).lifecycle;
    }

    @Override
    public long id() {
        return membership.id();
    }

    @Override
    public List<Integer> members() {
        return membership.members();
    }

    @Override
    public @Nullable GroupEndpoint endpoint() {
        return membership.connections() == null
                ? null
                : membership.connections().endpoint();
    }

    @Override
    public long calls() {
        return new CallHistory(membership.recorder()).started();
    }

    @Override
    public void openLibrary() {
        openLibrary(null);
    }

    void openLibrary(BackendLoader.@Nullable ParentLibrary parent) {
        BackendProvider library = parent == null ? job.provider : parent.provider();
        if (library != null) {
            submitter.backends.open(library, parent);
        }
    }

    @Override
    public List<byte[]> allGather(Purpose purpose, byte[] bytes) {
        return group.byteCollectives.allGather(purpose, bytes);
    }

    /** Makes an allreduce in place on behalf of another method. */
    public void allReduce(Purpose purpose, Buffer values, ReduceOp op) {
        submitter.runOnBehalf(purpose, call -> submitter.arguments.allReduce(call, values, values, op));
    }

    Group split(int color, int key) {
        requireOwnRanks("split");
        int[] all = new int[2 * membership.size()];
        long call = submitter.runOnBehalf(
                Purpose.SPLIT,
                gather -> submitter.arguments.collective(
                        gather,
                        Operation.ALL_GATHER,
                        Buffer.of(new int[] {color, key}),
                        null,
                        Buffer.of(all),
                        null,
                        false,
                        null,
                        0));
        List<Integer> ranks = IntStream.range(0, membership.size())
                .filter(rank -> all[2 * rank] == color)
                .boxed()
                .sorted(Comparator.comparingInt(rank -> all[2 * rank + 1]))
                .toList();
        return job.create(
                childId(call, color),
                ranks.stream().map(members()::get).toList(),
                this,
                submitter.backends.asParent(ranks.getFirst()));
    }

    Group duplicate(BackendLoader.@Nullable ParentLibrary library) {
        requireOwnRanks("duplicate");
        long call = submitter.runOnBehalf(Purpose.DUPLICATE, submitter.arguments::barrier);
        return job.create(childId(call, 0), members(), this, library);
    }

    Group subgroup(List<Integer> ranks, int tag) {
        requireOwnRanks("subgroup");
        submitter.requireOpen();
        if (!ranks.contains(membership.rank())
                || Set.copyOf(ranks).size() < ranks.size()
                || !ranks.stream().allMatch(rank -> rank >= 0 && rank < membership.size())) {
            throw new IllegalArgumentException("subgroup on rank " + membership.rank() + ": " + ranks
                    + " must be different ranks from 0 to " + (membership.size() - 1) + ", and include the caller");
        }
        submitter.driver.requireHealthy();
        // No collective numbers this call, so the members count their calls with these arguments instead.
        // The hash starts from the size, as zeros mixed into zero stay zero: [0, 2] would be counted with [2].
        long arguments = FlightRecorder.mix(FlightRecorder.mix(0, ranks.size()), tag);
        for (int rank : ranks) {
            arguments = FlightRecorder.mix(arguments, rank);
        }
        long id = childId(arguments, subgroupCalls.merge(arguments, 1, Integer::sum));
        return job.create(id, ranks.stream().map(members()::get).toList(), this, null);
    }

    Group shrink() {
        Task task = submitter.enter();
        try {
            if (shrunk) {
                throw new IllegalStateException("this group of rank " + membership.rank()
                        + " has been shrunk already; shrink the group that it gave");
            }
            requireOwnRanks("shrink");
            shrunk = true;
            GroupLifecycle survivors = Recovery.shrink(this, job, waiter("shrink"));
            var _ = survivors.keepMeetingPlaceOpen();
            return job.succeed(this, survivors);
        } finally {
            submitter.leave(task);
        }
    }

    Group grow() {
        requireOwnRanks("grow");
        submitter.requireOpen();
        if (inviteLateRanks() && keepMeetingPlaceOpen()) {
            var _ = Backoff.await(FIRST_ARRIVALS, submitter.driver::hasFailed);
        }
        return job.succeed(this, new Growth<>(job.plane(), job, waiter("grow")).grow(this));
    }

    boolean agree(boolean value) {
        requireOwnRanks("agree");
        if (!hasFailed()) {
            try {
                // The agreement has no signature, so this is what finds a rank that is in another call.
                submitter.runOnBehalf(Purpose.AGREE, submitter.arguments::barrier);
            } catch (CollectiveException e) {
                if (e.reason() == Reason.MISMATCH || e.reason() == Reason.TIMEOUT) {
                    throw e;
                }
            }
        }
        Task task = submitter.enter();
        try {
            return Recovery.agree(this, Round.Kind.AGREE, value, waiter("agree"))
                    .value();
        } finally {
            submitter.leave(task);
        }
    }

    private GroupWaiter waiter(String method) {
        return new GroupWaiter(job.settings.timeout(), this, method);
    }

    void requireOwnRanks(String method) {
        if (submitter.isForeign()) {
            throw new UnsupportedOperationException(
                    method + " needs Ringway on every rank, and this group has ranks of another framework");
        }
    }

    /** Makes sure that this process listens for late ranks, and returns false if they could never find it. */
    public boolean inviteLateRanks() {
        return job.openNetwork();
    }

    /**
     * Has this process keep the meeting place open, as its rank here requires. Returns whether it was closed until now.
     */
    public boolean keepMeetingPlaceOpen() {
        int rank = membership.rank();
        boolean firstOnHost =
                membership.hosts().topology(members()).hostOf(rank).getFirst() == rank;
        Driver driver = submitter.driver;
        return job.keepMeetingPlaceOpen(new MeetingPlace.Role(rank == 0, firstOnHost, () -> !driver.hasFailed()));
    }

    /** Returns the late ranks that have applied to this process, or null if none can. */
    public @Nullable Admissions admissions() {
        ControlPlane plane = job.plane();
        return plane == null ? null : plane.admissions;
    }

    /** Waits for the group's async and stream-ordered collectives. */
    public void awaitBackgroundCalls() {
        submitter.awaitAsyncCollectives();
        group.streams.awaitAllCalls();
    }

    public boolean hasFailed() {
        return submitter.driver.hasFailed();
    }

    /** Returns the group's failure, which there must be. */
    public CollectiveException exception() {
        return submitter.driver.exception();
    }

    public boolean isClosed() {
        return submitter.isClosed();
    }

    @Override
    public void close() {
        if (submitter.refuseNewCalls()) {
            try {
                submitter.close();
            } finally {
                group.freeWindows();
                job.leave(endpoint());
            }
        }
    }
}
