package dev.ringway.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.call.FlightRecorder;
import dev.ringway.internal.call.Purpose;
import dev.ringway.internal.elastic.ElasticGroup;
import dev.ringway.internal.elastic.ElasticLoop;
import dev.ringway.internal.elastic.ElasticProcess;
import dev.ringway.internal.health.Failure;
import dev.ringway.internal.health.Quorum;
import dev.ringway.internal.health.control.ControlMessage;
import dev.ringway.internal.health.control.Member;
import dev.ringway.internal.health.monitor.Round;
import dev.ringway.internal.membership.Applicant;
import dev.ringway.internal.membership.Growth;
import dev.ringway.internal.membership.Recovery;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** A program on a host of its own that runs the real {@link ElasticLoop}, through one incarnation or more. */
final class SimulatedProgram implements ElasticProcess {
    /** What the programs of a job share: its plan, its meeting place, and the first state committed after each step. */
    static final class Job {
        final World world;
        final Map<Long, Long> committed = new HashMap<>();

        /** For the state that each run of a step gives, how many ranks have not finished that run. */
        final Map<Long, int[]> unfinished = new HashMap<>();

        final List<SimulatedProgram> programs = new ArrayList<>();
        List<Member> founders;
        long steps;
        int minRanks = 1;
        long failingStep = -1;
        SimulatedMember inviter;

        Job(World world) {
            this.world = world;
        }
    }

    /** What a step throws on purpose. */
    static final class StepFailure extends Exception {
        private static final long serialVersionUID = 1;
    }

    final int host;
    final boolean late;
    final Coroutine coroutine = new Coroutine(this::run);
    SimulatedMember member;

    // What happened to it.
    boolean killed;
    int joins;
    long stepsReturned = -1;
    Exception thrown;

    /** The number of steps taken, and a hash of the groups in which they ran. */
    final long[] state = new long[2];

    private final long[] snapshot = new long[2];
    private final Job job;
    private final World world;
    private Step newest;

    SimulatedProgram(Job job, boolean late) {
        this.job = job;
        this.world = job.world;
        this.late = late;
        this.host = job.programs.size();
        this.member = new SimulatedMember(world, host, coroutine, late ? null : job.founders);
        job.programs.add(this);
        state[1] = world.random.nextLong();
        member.schedule(world.random.nextLong(World.MILLI), () -> {});
    }

    void kill() {
        if (!coroutine.hasEnded()) {
            killed = true;
            member.killed = true;
            member.kill();
            coroutine.kill();
        }
    }

    private void run() {
        try {
            stepsReturned = ElasticLoop.run(this, late, job.minRanks, Duration.ofNanos(SimulatedMember.TIMEOUT / 8));
        } catch (Exception e) {
            thrown = e;
        }
        member.exit();
    }

    @Override
    public ElasticGroup join(boolean again) {
        SimulatedMember.Group group = late || again ? joinLate(again) : found();
        joins++;
        return new Step(group).invite();
    }

    private SimulatedMember.Group found() {
        SimulatedMember.Group group =
                member.begin(1, IntStream.range(0, job.founders.size()).boxed().toList(), Quorum.OWN_RANKS, null);
        if (!member.waiter(null).awaitStart(group)) {
            throw group.failure();
        }
        return group;
    }

    private SimulatedMember.Group joinLate(boolean again) {
        long deadline = world.now + 4 * SimulatedMember.LIVENESS;
        for (boolean used = again;
                world.now < deadline;
                member.sleep(world.random.nextLong(world.now / 8 + World.MILLI))) {
            if (job.inviter == null || job.inviter.ended || world.isCut(member.self, job.inviter.self)) {
                continue;
            }
            if (used) {
                member.exit();
                member = new SimulatedMember(world, host, coroutine, null);
            }
            used = true;
            SimulatedMember.Group group = apply(deadline);
            if (group != null) {
                return group;
            }
        }
        throw new CollectiveException(Reason.TIMEOUT, List.of(), "late", null);
    }

    private SimulatedMember.Group apply(long deadline) {
        Growth<SimulatedMember.Group> growth = new Growth<>(member.plane, member, member.waiter(null));
        CompletableFuture<Applicant.Proposal> next = Applicant.apply(
                member,
                job.inviter.plane.table.own().address(),
                new ControlMessage.Apply(member.plane.table.own(), SimulatedMember.TERMS),
                Duration.ofNanos(SimulatedMember.LIVENESS));
        for (;
                member.await(deadline - world.now, next::isDone);
                next = next.resultNow().next()) {
            if (next.isCompletedExceptionally()) {
                if (next.exceptionNow() instanceof CollectiveException refusal) {
                    throw refusal;
                }
                return null;
            }
            SimulatedMember.Group group = growth.accept(next.resultNow(), null);
            if (group != null) {
                return group;
            }
        }
        return null;
    }

    @Override
    public void save() {
        System.arraycopy(state, 0, snapshot, 0, 2);
        if (state[0] != 0) {
            assertThat(job.committed.computeIfAbsent(state[0], _ -> state[1]))
                    .as("the state that others committed after step %d", state[0] - 1)
                    .isEqualTo(state[1]);
            assertThat(job.unfinished.get(state[1]))
                    .as("ranks that have not finished a committed step")
                    .containsExactly(0);
        }
    }

    @Override
    public void restore() {
        System.arraycopy(snapshot, 0, state, 0, 2);
    }

    @Override
    public long nanoTime() {
        return world.now;
    }

    @Override
    public void pause() {
        member.sleep(World.MILLI + world.now / 16);
    }

    private final class Step implements ElasticGroup {
        private final SimulatedMember owner = member;
        private final SimulatedMember.Group group;

        Step(SimulatedMember.Group group) {
            this.group = group;
        }

        /** Keeps the invitation on this rank while it is the first of a healthy group, as the real keeper does. */
        Step invite() {
            newest = this;
            publish();
            return this;
        }

        private void publish() {
            if (newest == this && group.rank == 0 && group.failure() == null) {
                job.inviter = owner;
                owner.schedule(World.SECOND, this::publish);
            }
        }

        @Override
        public int rank() {
            return group.rank;
        }

        @Override
        public int size() {
            return group.members().size();
        }

        @Override
        public boolean step(long number) throws StepFailure {
            long before = state[1];
            assertThat(state[0]).as("the steps in the state").isEqualTo(number);
            assertThat(number == 0 || job.committed.get(number) == before)
                    .as("the state is the committed one")
                    .isTrue();
            assertThat(size()).isGreaterThanOrEqualTo(job.minRanks);
            Arrays.fill(state, -1);
            owner.sleep(world.random.nextLong(World.MILLI));
            // Every third step has no collective, so ranks can be a whole step apart.
            if (number % 3 != 2) {
                assertThat(group.exchange("step", before).stream().distinct().count())
                        .as("different states")
                        .isOne();
            }
            if (number % 3 == 1) {
                var _ = Recovery.agree(group, Round.Kind.AGREE, true, owner.waiter(null));
            }
            if (number == job.failingStep && rank() == size() - 1) {
                throw new StepFailure();
            }
            state[0] = number + 1;
            state[1] = FlightRecorder.mix(before, group.id());
            job.unfinished.computeIfAbsent(state[1], _ -> new int[] {size()})[0]--;
            return number + 1 < job.steps;
        }

        @Override
        public void max(long[] values) {
            for (Object other : group.exchange("max", values.clone())) {
                Arrays.setAll(values, i -> Math.max(values[i], ((long[]) other)[i]));
            }
        }

        @Override
        public List<byte[]> allGather(byte[] bytes) {
            return group.allGather(Purpose.ELASTIC, bytes);
        }

        @Override
        public void broadcastState(int root) {
            long[] own = state.clone();
            if (rank() != root) {
                Arrays.fill(state, -1);
            }
            System.arraycopy(group.exchange("broadcast", own).get(root), 0, state, 0, 2);
        }

        @Override
        public ElasticGroup shrink() {
            return new Step(Recovery.shrink(group, owner, owner.waiter(null))).invite();
        }

        @Override
        public ElasticGroup grow() {
            return new Step(new Growth<>(owner.plane, owner, owner.waiter(group)).grow(group)).invite();
        }

        @Override
        public boolean hasApplicants() {
            return owner.plane.admissions.anyWaiting();
        }

        @Override
        public void dismissApplicants(Failure cause) {
            owner.plane.admissions.dismiss(cause);
        }

        @Override
        public CollectiveException awaitFailure(Duration limit) {
            owner.await(limit.toNanos(), () -> group.failure() != null);
            return group.failure();
        }

        @Override
        public void abort(Throwable cause) {
            group.fail(new Failure(Reason.ABORTED, List.of(rank()), cause.toString()));
        }

        @Override
        public void close() {
            newest = newest == this ? null : newest;
            group.close();
        }
    }
}
