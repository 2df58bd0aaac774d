package dev.ringway.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.call.Purpose;
import dev.ringway.internal.health.CallLog;
import dev.ringway.internal.health.Failure;
import dev.ringway.internal.health.Quorum;
import dev.ringway.internal.health.Stall;
import dev.ringway.internal.health.control.ControlPlane;
import dev.ringway.internal.health.control.GroupEndpoint;
import dev.ringway.internal.health.control.JoinTerms;
import dev.ringway.internal.health.control.Member;
import dev.ringway.internal.health.control.MemberTable;
import dev.ringway.internal.health.monitor.GroupMonitor;
import dev.ringway.internal.membership.GroupFactory;
import dev.ringway.internal.membership.LocalGroup;
import dev.ringway.internal.membership.Waiter;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/**
 * One incarnation of a program, with the real control plane and membership protocols. Its collectives are plain
 * exchanges among all ranks, which end on some and fail on others far more freely than the engine's.
 */
final class SimulatedMember extends SimulatedProcess implements GroupFactory<SimulatedMember.Group> {
    static final long LIVENESS = 2 * World.SECOND;
    static final long TIMEOUT = 30 * World.SECOND;
    static final JoinTerms TERMS = new JoinTerms(List.of());

    private record Call(long group, long number) {}

    private record Contribution(String kind, Object value) {}

    final ControlPlane plane;
    private final Coroutine program;
    private final Map<Call, Map<Integer, Contribution>> inbox = new HashMap<>();
    private final boolean linksAll;

    /**
     * Makes the next process of a world.
     *
     * @param founders all of them, or null if this one is late
     */
    SimulatedMember(World world, int host, Coroutine program, List<Member> founders) {
        super(world, host);
        this.program = program;
        this.linksAll = world.random.nextBoolean();
        MemberTable table = founders != null
                ? new MemberTable(founders, self)
                : new MemberTable(List.of(world.member(self, Member.LATE, host)), 0);
        this.plane = new ControlPlane(
                this, table, Duration.ofNanos(LIVENESS), new GroupMonitor.Timeouts(100 * TIMEOUT, TIMEOUT));
        plane.open(TERMS);
    }

    @Override
    void afterEvent() {
        program.resume();
    }

    /** Blocks the program until a condition holds or a time has passed, and returns whether it holds. */
    boolean await(long limitNanos, BooleanSupplier condition) {
        long end = world.now + limitNanos;
        if (limitNanos < TIMEOUT && !condition.getAsBoolean()) {
            // A longer wait ends at a heartbeat.
            schedule(limitNanos, () -> {});
        }
        program.await(() -> condition.getAsBoolean() || world.now >= end);
        return condition.getAsBoolean();
    }

    void sleep(long nanos) {
        await(nanos, () -> false);
    }

    /** Leaves the job in good order. */
    void exit() {
        boolean[] disconnected = {false};
        execute(() -> plane.close(() -> disconnected[0] = true));
        await(2 * World.SECOND, () -> disconnected[0]);
        kill();
    }

    @Override
    public Group begin(long id, List<Integer> members, Quorum quorum, Group predecessor) {
        return new Group(id, members, quorum);
    }

    /** Returns a waiter that, like the real one, gives a new group up some time after its parent has failed. */
    Waiter waiter(Group parent) {
        return new Waiter() {
            @Override
            public <T> T await(GroupEndpoint group, CompletableFuture<T> future) {
                boolean needsParent = parent != null && group != parent.endpoint;
                assertThat(SimulatedMember.this.await(
                                2 * TIMEOUT, () -> future.isDone() || (needsParent && parent.failure() != null)))
                        .as("a wait ends")
                        .isTrue();
                if (!SimulatedMember.this.await(500 * World.MILLI, future::isDone)) {
                    group.fail(new Failure(Reason.ABORTED, List.of(group.rank()), "its parent has failed"));
                    group.withdraw();
                    throw parent.failure();
                }
                if (future.isCompletedExceptionally()) {
                    throw (CollectiveException) future.exceptionNow();
                }
                return future.resultNow();
            }
        };
    }

    /** This member's end of a group. */
    final class Group implements LocalGroup, CallLog {
        final int rank;
        private final long id;
        private final List<Integer> members;
        private final GroupEndpoint endpoint;
        private Failure ownFailure;
        private long started;
        private long completed;

        Group(long id, List<Integer> members, Quorum quorum) {
            this.id = id;
            this.members = members;
            this.rank = members.indexOf(plane.table.self());
            this.endpoint = members.size() == 1 ? null : plane.newEndpoint(id, members, this, quorum);
            if (endpoint != null) {
                endpoint.start(SimulatedRank.NO_LANE_TRAFFIC);
            }
        }

        CollectiveException failure() {
            Failure failure = endpoint == null ? ownFailure : endpoint.failure().get();
            return failure == null ? null : failure.toException(null);
        }

        private boolean hasFailed() {
            return (endpoint == null ? ownFailure : endpoint.failure().get()) != null;
        }

        void fail(Failure failure) {
            if (endpoint != null) {
                endpoint.fail(failure);
            }
            ownFailure = failure;
        }

        /** Returns every rank's value. */
        List<Object> exchange(String kind, Object value) {
            if (hasFailed()) {
                throw failure();
            }
            Call call = new Call(id, ++started);
            Map<Integer, Contribution> received = inbox.computeIfAbsent(call, _ -> new TreeMap<>());
            received.put(rank, new Contribution(kind, value));
            IntStream.range(0, members.size())
                    .filter(peer -> peer != rank)
                    .forEach(peer -> send(call, peer, received.get(rank)));
            long since = world.now;
            while (!await(Stall.REPORT_NANOS, () -> received.size() == members.size() || hasFailed())) {
                List<Integer> missing = IntStream.range(0, members.size())
                        .filter(peer -> !received.containsKey(peer))
                        .boxed()
                        .toList();
                endpoint.stalled(new Stall(started, kind, missing, world.now - since, true, ""));
            }
            inbox.remove(call);
            if (received.size() < members.size() || (hasFailed() && world.random.nextBoolean())) {
                throw failure();
            }
            completed++;
            assertThat(received.values().stream().allMatch(each -> each.kind.equals(kind)))
                    .as("the ranks are in one call")
                    .isTrue();
            return received.values().stream().map(Contribution::value).toList();
        }

        private void send(Call call, int peer, Contribution contribution) {
            SimulatedMember target = (SimulatedMember)
                    world.processes.get(endpoint.member(peer).address().getPort());
            if (linksAll && started == 1) {
                execute(() -> endpoint.whenLinked(peer, () -> {}));
            }
            boolean outlivesSender = world.random.nextBoolean();
            world.schedule(
                    target.self,
                    world.latency(),
                    () -> world.whenConnected(self, target.self, () -> {
                        if (!killed || outlivesSender) {
                            target.inbox
                                    .computeIfAbsent(call, _ -> new TreeMap<>())
                                    .put(rank, contribution);
                        }
                    }));
        }

        @Override
        public long id() {
            return id;
        }

        @Override
        public List<Integer> members() {
            return members;
        }

        @Override
        public GroupEndpoint endpoint() {
            return endpoint;
        }

        @Override
        public long calls() {
            return started;
        }

        @Override
        public void openLibrary() {
            // Half of the groups have a library, whose set-up is a collective.
            if ((id & 1) == 0) {
                exchange("set-up", "");
            }
        }

        @Override
        public List<byte[]> allGather(Purpose purpose, byte[] bytes) {
            return exchange(purpose.name(), bytes).stream()
                    .map(byte[].class::cast)
                    .toList();
        }

        @Override
        public void close() {
            if (endpoint != null) {
                endpoint.withdraw();
            }
        }

        @Override
        public long started() {
            return started;
        }

        @Override
        public long completed() {
            return completed;
        }

        @Override
        public Entry entry(long call) {
            return null;
        }

        @Override
        public List<String> recent() {
            return List.of();
        }

        @Override
        public String position() {
            return "in call " + started;
        }
    }
}
