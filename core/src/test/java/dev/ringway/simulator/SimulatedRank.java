package dev.ringway.simulator;

import static java.util.Objects.requireNonNullElse;

import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.algorithm.Chooser;
import dev.ringway.internal.algorithm.Costs;
import dev.ringway.internal.algorithm.Overrides;
import dev.ringway.internal.engine.Engine;
import dev.ringway.internal.plan.Topology;
import dev.ringway.internal.transport.Lane;
import dev.ringway.internal.transport.Lanes;
import dev.ringway.internal.watch.Electorate;
import dev.ringway.internal.watch.Failure;
import dev.ringway.internal.watch.Journal;
import dev.ringway.internal.watch.Loss;
import dev.ringway.internal.watch.Monitor;
import dev.ringway.internal.watch.Notice;
import dev.ringway.internal.watch.Post;
import dev.ringway.internal.watch.Stall;
import dev.ringway.spi.Work;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** A rank that makes some calls with the real engine and the real monitor, and shrinks its group when it loses a peer. */
final class SimulatedRank {
    static final int CALLS = 4;
    static final long TIMEOUT = 20 * World.SECOND;

    long pausedUntil;
    long lateUntil;
    int twist;

    /** The first failure, when it came, and the members of the group in which all calls ended, if there was one. */
    Failure firstFailure;

    long failedAt;
    List<Integer> finishedWith;

    private final World world;
    private final int self;
    private final long seed;
    private final Overrides overrides;
    private final Map<Long, Seat> seats = new HashMap<>();
    private final Map<Long, List<Runnable>> early = new HashMap<>();
    private final Map<Integer, Loss> losses = new TreeMap<>();
    private Seat seat;
    private boolean ended;

    SimulatedRank(World world, int self, long seed, Overrides overrides) {
        this.world = world;
        this.self = self;
        this.seed = seed;
        this.overrides = overrides;
    }

    boolean hasEnded() {
        return ended;
    }

    void start() {
        sit(1, IntStream.range(0, world.ranks.size()).boxed().toList(), Electorate.OWN);
        tick();
    }

    void kill() {
        if (!ended) {
            end(new Loss(Loss.Kind.LOST, true, "died"));
        }
    }

    void gone(int member, Loss loss) {
        losses.put(member, loss);
        if (seat != null) {
            seat.gone(member, loss);
            step();
        }
    }

    private void end(Loss loss) {
        ended = true;
        if (seat != null) {
            seat.engine.close();
        }
        world.hangUp(self, loss);
    }

    private void sit(long id, List<Integer> members, Electorate electorate) {
        seat = new Seat(id, members, electorate);
        seats.put(id, seat);
        seat.monitor.found();
        early.getOrDefault(id, List.of()).forEach(Runnable::run);
        losses.forEach(seat::gone);
    }

    private void receive(long id, int member, Notice notice) {
        Seat to = seats.get(id);
        if (losses.containsKey(member)) {
            return;
        }
        if (to == null) {
            early.computeIfAbsent(id, _ -> new ArrayList<>()).add(() -> receive(id, member, notice));
        } else if (to.lastWords == null) {
            to.monitor.receive(to.members.indexOf(member), notice);
            world.schedule(self, 0, this::step);
        } else if (notice.isRequest()) {
            to.lastWords.forEach(words -> to.send(to.members.indexOf(member), words));
        }
    }

    private void tick() {
        step();
        if (!ended && seat.work != null && world.now - seat.movedAt >= Stall.REPORT_NANOS) {
            seat.monitor.stalled(new Stall(seat.started(), "a call", seat.work.awaited(), seat.movedAt));
        }
        world.schedule(self, Stall.REPORT_NANOS, this::tick);
    }

    void step() {
        if (ended || seat == null) {
            return;
        }
        Failure failure = seat.monitor.failure();
        if (seat.shrinking) {
            carryOn();
        } else if (failure != null && seat.monitor.founded().isDone()) {
            failedAt = firstFailure == null ? world.now : failedAt;
            firstFailure = requireNonNullElse(firstFailure, failure);
            seat.work = null;
            seat.shrinking = true;
            if (failure.reason() == Reason.PEER_LOST) {
                seat.monitor.shrink();
                carryOn();
            } else {
                exit();
            }
        } else if (seat.monitor.founded().getNow(false) && !seat.suspicious) {
            work();
        }
    }

    private void carryOn() {
        CompletableFuture<Monitor.Survivors> outcome = seat.monitor.survivors();
        if (outcome.isCompletedExceptionally()) {
            exit();
        } else if (outcome.isDone()) {
            Seat parent = seat;
            parent.lastWords = parent.monitor.leave(parent.completed);
            parent.engine.close();
            Monitor.Survivors survivors = outcome.resultNow();
            sit(
                    parent.id * 1_000_003 + survivors.ranks().hashCode(),
                    survivors.ranks().stream().map(parent.members::get).toList(),
                    survivors.electorate());
            world.schedule(self, 0, this::step);
        }
    }

    private void work() {
        while (seat.completed < CALLS) {
            if (seat.work == null) {
                if (seat.completed == 1 && world.now < lateUntil) {
                    return;
                }
                seat.calls.add(SimulatedCall.of(
                        seed, seat.completed + 1, seat.rank, seat.members.size(), seat.completed == 1 ? twist : 0));
                seat.work = seat.engine.start(seat.calls.getLast());
                seat.movedAt = world.now;
            }
            try {
                Work.Progress progress = seat.work.advance();
                if (progress == Work.Progress.STALLED) {
                    return;
                }
                seat.movedAt = world.now;
                if (progress == Work.Progress.DONE) {
                    seat.calls.getLast().check(seat.rank, seat.members.size());
                    seat.completed++;
                    seat.work = null;
                }
            } catch (CollectiveException symptom) {
                seat.suspicious = true;
                seat.work = null;
                seat.monitor.suspect(Failure.of(symptom), seat.started());
                return;
            }
        }
        finishedWith = seat.members;
        exit();
    }

    long completedCalls() {
        return seat.completed;
    }

    private void exit() {
        seat.monitor.leave(seat.completed);
        end(new Loss(Loss.Kind.ABSENT, true, "has left the job"));
    }

    /** This rank in one group. */
    private final class Seat implements Post, Journal, Lanes {
        final long id;
        final List<Integer> members;
        final int rank;
        final Monitor monitor;
        final Engine engine;
        final List<SimulatedCall> calls = new ArrayList<>();
        final Map<Integer, Lane> lanes = new HashMap<>();
        List<Notice> lastWords;
        Work work;
        long movedAt;
        long completed;
        boolean suspicious;
        boolean shrinking;

        Seat(long id, List<Integer> members, Electorate electorate) {
            this.id = id;
            this.members = members;
            this.rank = members.indexOf(self);
            this.monitor = new Monitor(
                    rank, members.size(), this, this, new Monitor.Patience(100 * TIMEOUT, TIMEOUT), electorate);
            Costs costs = new Costs(
                    new Topology(members.stream()
                            .map(member -> member % (1 + Math.floorMod(seed, 3)))
                            .toList()),
                    Costs.Link.SHARED_MEMORY,
                    Costs.Link.NETWORK);
            this.engine = new Engine(
                    rank, new Engine.Options(new Chooser(costs, overrides), false, 0, false), this, Lanes.NONE);
        }

        void gone(int member, Loss loss) {
            if (members.contains(member)) {
                monitor.gone(members.indexOf(member), loss);
            }
        }

        @Override
        public void send(int to, Notice notice) {
            int member = members.get(to);
            if (!losses.containsKey(member)) {
                world.send(self, member, () -> world.ranks.get(member).receive(id, self, notice));
            }
        }

        @Override
        public boolean isLinked(int other) {
            return world.isLinked(self, members.get(other));
        }

        @Override
        public long now() {
            return world.now;
        }

        @Override
        public void schedule(long delayNanos, Runnable task) {
            world.schedule(self, delayNanos, task);
        }

        @Override
        public long started() {
            return calls.size();
        }

        @Override
        public Entry entry(long call) {
            return call < 1 || call > calls.size()
                    ? null
                    : new Entry(calls.get((int) call - 1).signature(), "call of rank " + rank);
        }

        @Override
        public String whereabouts() {
            return "after " + completed + " calls";
        }

        @Override
        public Lane to(int peer) {
            return lanes.computeIfAbsent(peer, _ -> {
                // Ranks that share a lane share a link.
                world.send(self, members.get(peer), () -> {});
                return new SimulatedLane(world, id, self, members.get(peer));
            });
        }

        @Override
        public int nextOpened() {
            return -1;
        }

        @Override
        public void revoke() {}
    }
}
