package dev.ringway.simulator;

import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.call.CallHistory;
import dev.ringway.internal.call.FlightRecorder;
import dev.ringway.internal.config.Settings;
import dev.ringway.internal.dispatch.Router;
import dev.ringway.internal.engine.Engine;
import dev.ringway.internal.engine.algorithm.AlgorithmRules;
import dev.ringway.internal.engine.algorithm.AlgorithmSelector;
import dev.ringway.internal.engine.plan.CostModel;
import dev.ringway.internal.engine.plan.Topology;
import dev.ringway.internal.health.Failure;
import dev.ringway.internal.health.Quorum;
import dev.ringway.internal.health.Stall;
import dev.ringway.internal.health.control.ControlMessage;
import dev.ringway.internal.health.control.ControlPlane;
import dev.ringway.internal.health.control.GroupEndpoint;
import dev.ringway.internal.health.control.Member;
import dev.ringway.internal.health.control.MemberTable;
import dev.ringway.internal.health.monitor.GroupMonitor;
import dev.ringway.internal.health.monitor.MonitorMessage;
import dev.ringway.internal.health.monitor.Round;
import dev.ringway.internal.progress.CallQueue;
import dev.ringway.internal.progress.Driver;
import dev.ringway.internal.support.net.Connection;
import dev.ringway.internal.transport.Lanes;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * A process that runs a short program on the real control plane, driver, router and engine. If it loses a peer, it
 * shrinks its group and starts the program again.
 */
final class SimulatedRank extends SimulatedProcess {
    static final int STEPS = 4;
    static final long LIVENESS = 3 * World.SECOND;
    static final long TIMEOUT = 20 * World.SECOND;

    static final GroupEndpoint.LaneHandler NO_LANE_TRAFFIC = new GroupEndpoint.LaneHandler() {
        @Override
        public void open(int channel, int peer) {
            throw new AssertionError("simulated lanes open at once");
        }

        @Override
        public void answer(Connection connection, ControlMessage.LaneOffer offer) {
            throw new AssertionError("simulated lanes open at once");
        }

        @Override
        public void close() {}
    };

    // The faults that a test gives the program, both in its second step.
    long lateUntil;
    ProgramStep.Mistake mistake = ProgramStep.Mistake.NONE;

    // What happened: the first failure and its time, and the members of the group in which the program ended, if it
    // did.
    Failure firstFailure;
    long failedAt;
    List<Integer> finishedWith;

    private final MemberTable table;
    private final long seed;
    private final AlgorithmRules rules;
    private final ControlPlane plane;
    private Run run;
    private boolean exiting;

    SimulatedRank(World world, List<Member> members, long seed, AlgorithmRules rules) {
        super(world, world.processes.size());
        this.seed = seed;
        this.rules = rules;
        this.table = new MemberTable(members, self);
        this.plane = new ControlPlane(
                this, table, Duration.ofNanos(LIVENESS), new GroupMonitor.Timeouts(100 * TIMEOUT, TIMEOUT));
        plane.open(SimulatedMember.TERMS);
    }

    /** Starts the program in a group of all members. */
    void start() {
        run = new Run(1, IntStream.range(0, table.founders()).boxed().toList(), Quorum.OWN_RANKS);
        tick();
    }

    /** Keeps a stalled program polling, as a real thread does when it has parked. */
    private void tick() {
        schedule(Stall.REPORT_NANOS, this::tick);
    }

    long completedCalls() {
        return run.history.completed();
    }

    @Override
    void kill() {
        if (!ended && run != null && !exiting) {
            run.driver.close();
        }
        super.kill();
    }

    @Override
    void afterEvent() {
        if (run == null || exiting || ended) {
            return;
        }
        if (run.survivors != null) {
            continueShrink();
        } else if (run.endpoint.started().isDone()) {
            continueProgram();
        }
    }

    private void continueProgram() {
        while (run.advance()) {
            if (run.steps == STEPS) {
                finishedWith = run.members;
                exit();
                return;
            }
            if (run.steps == 1 && world.now < lateUntil) {
                break;
            }
            run.submit(new ProgramStep(
                    seed,
                    ++run.steps,
                    run.endpoint.rank(),
                    run.members.size(),
                    run.steps == 2 ? mistake : ProgramStep.Mistake.NONE));
        }
        if (run.driver.hasFailed() && !run.driver.hasQueuedTasks()) {
            handleFailure(run.endpoint.failure().get());
        }
    }

    private void handleFailure(Failure failure) {
        if (firstFailure == null) {
            firstFailure = failure;
            failedAt = world.now;
        }
        if (failure.reason() == Reason.PEER_LOST) {
            run.survivors = run.endpoint.agree(Round.Kind.SHRINK, true);
        } else {
            exit();
        }
    }

    private void continueShrink() {
        if (run.survivors.isCompletedExceptionally()) {
            exit();
        } else if (run.survivors.isDone()) {
            Run parent = run;
            MonitorMessage.Decision survivors = parent.survivors.resultNow();
            plane.leave(parent.endpoint);
            parent.driver.close();
            run = new Run(
                    parent.endpoint.id() * 1_000_003 + survivors.survivors().hashCode(),
                    survivors.survivors().stream().map(parent.members::get).toList(),
                    survivors.quorum());
        }
    }

    private void exit() {
        exiting = true;
        run.driver.close();
        plane.close(() -> execute(this::kill));
        schedule(2 * World.SECOND, this::kill);
    }

    /** The program's run in one group. */
    private final class Run {
        final List<Integer> members;
        final CallHistory history;
        final GroupEndpoint endpoint;
        final Driver driver;
        final CallQueue queue;
        int steps;
        CompletableFuture<MonitorMessage.Decision> survivors;
        private ProgramStep step;
        private CompletableFuture<Boolean> collective;
        private CompletableFuture<Boolean> message;

        Run(long id, List<Integer> members, Quorum quorum) {
            int rank = members.indexOf(self);
            FlightRecorder recorder = new FlightRecorder(rank);
            this.members = members;
            this.history = new CallHistory(recorder);
            this.endpoint = plane.newEndpoint(id, members, history, quorum);
            Topology hosts = new Topology(members.stream()
                    .map(member -> member % (1 + Math.floorMod(seed, 3)))
                    .toList());
            CostModel costs = new CostModel(hosts, CostModel.Link.SHARED_MEMORY, CostModel.Link.NETWORK);
            Engine.Options options = new Engine.Options(
                    new AlgorithmSelector(costs, rules),
                    false,
                    ProgramStep.EAGER_BYTES,
                    Settings.SingleCopy.WHERE_FASTER,
                    () -> 0);
            Engine engine = new Engine(rank, options, lanes(0), lanes(1));
            Router router = new Router(engine, rank, members.size(), false);
            this.driver = new Driver(rank, router, recorder, endpoint, Duration.ofNanos(TIMEOUT), false);
            this.queue = driver.queue;
            endpoint.start(NO_LANE_TRAFFIC);
        }

        private Lanes lanes(int channel) {
            SimulatedLanes lanes = world.lanes(endpoint.id(), channel, members, endpoint.rank());
            lanes.onOpen = peer -> endpoint.whenLinked(peer, () -> {});
            return lanes;
        }

        void submit(ProgramStep next) {
            step = next;
            driver.record(next.collective);
            driver.record(next.message);
            collective = queue.add(next.collective);
            message = queue.add(next.message);
            queue.watch(next.message);
        }

        /**
         * Drives the current step as far as it goes, checks each result, and returns whether the next step may start.
         */
        boolean advance() {
            for (boolean moved = true; moved && driver.hasQueuedTasks(); ) {
                moved = queue.step(world.now);
            }
            if (step == null || driver.hasQueuedTasks()) {
                return step == null && !driver.hasFailed();
            }
            if (collective.resultNow()) {
                step.checkCollective();
            }
            if (message.resultNow()) {
                step.checkMessage();
            }
            step = null;
            return collective.resultNow() && message.resultNow();
        }
    }
}
