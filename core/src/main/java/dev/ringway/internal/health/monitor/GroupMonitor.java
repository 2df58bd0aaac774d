package dev.ringway.internal.health.monitor;

import static java.util.Objects.requireNonNullElse;

import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.health.CallLog;
import dev.ringway.internal.health.Disconnect;
import dev.ringway.internal.health.Failure;
import dev.ringway.internal.health.Quorum;
import dev.ringway.internal.health.Stall;
import dev.ringway.internal.support.Log;
import dev.ringway.internal.support.TextFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One rank's view of its group's health. The first failure that it learns of becomes the group's failure, and is passed
 * to its neighbours, so it reaches all ranks in log n steps. Owned by the control thread, except where a method says
 * otherwise.
 */
public final class GroupMonitor {
    /** How long a symptom, such as a broken lane, is held back in case a report of its cause arrives. */
    public static final long SUSPICION_NANOS = 700_000_000;

    /** How long the start-up barrier goes on after a failure, which may come from a rank that has already passed it. */
    private static final long STARTUP_GRACE_NANOS = 500_000_000;

    /** How long a call may make no progress before a warning is logged, and before it fails. */
    public record Timeouts(long warnNanos, long timeoutNanos) {}

    private final RankStates states;
    private final MonitorNetwork network;
    private final Timeouts timeouts;
    private final StartupBarrier startup;
    private final StallDetector stalls;
    private final Agreements agreements;
    private final CallLog calls;
    private final Quorum quorum;
    private final AtomicReference<@Nullable Failure> failure = new AtomicReference<>();
    private MonitorMessage.@Nullable Failed announced;
    private @Nullable Failure suspected;

    public GroupMonitor(int rank, int size, MonitorNetwork network, CallLog calls, Timeouts timeouts, Quorum quorum) {
        this.states = new RankStates(rank, size);
        this.network = network;
        this.calls = calls;
        this.timeouts = timeouts;
        this.quorum = quorum;
        this.startup = new StartupBarrier(states, network);
        this.stalls = new StallDetector(states, network, calls, timeouts, this::fail);
        this.agreements = new Agreements(states, network, timeouts.timeoutNanos());
    }

    /** Returns the holder of the group's failure. Any thread may call this. */
    public AtomicReference<@Nullable Failure> failure() {
        return failure;
    }

    /** Sets the failure on this rank alone, unless there is one, and returns the first. Any thread may call this. */
    public Failure latch(Failure cause) {
        return requireNonNullElse(failure.compareAndExchange(null, cause), cause);
    }

    /** Returns a future that tells whether the start-up barrier was passed. Any thread may call this. */
    public CompletableFuture<Boolean> started() {
        return startup.outcome;
    }

    public void start() {
        startup.advance();
        if (!startup.outcome.isDone()) {
            network.schedule(timeouts.timeoutNanos(), this::timeStartupOut);
        }
        review();
    }

    private void timeStartupOut() {
        if (!startup.outcome.isDone()) {
            fail(new Failure(
                    Reason.TIMEOUT,
                    startup.awaited(),
                    "rank " + states.rank + " has waited " + TextFormat.duration(timeouts.timeoutNanos()) + " for "
                            + TextFormat.ranks(startup.awaited()) + " to join the group"));
        }
    }

    public void receive(int from, MonitorMessage message) {
        switch (message) {
            case MonitorMessage.Ready ready -> startup.receive(from, ready);
            case MonitorMessage.Failed failed -> fail(failed);
            case MonitorMessage.Leave leave ->
                depart(
                        from,
                        leave.calls(),
                        !leave.movedOn(),
                        "left the group after " + leave.calls() + (leave.calls() == 1 ? " call" : " calls"));
            case MonitorMessage.Query query -> network.send(from, stalls.answer(query));
            case MonitorMessage.Answer answer -> {
                stalls.receive(from, answer);
                if (suspected != null
                        && suspected.reason() == Reason.MISMATCH
                        && suspected.ranks().contains(from)
                        && answer.signature() != 0) {
                    fail(suspected);
                }
            }
            case MonitorMessage.OfRound ofRound -> agreements.receive(from, ofRound);
        }
        review();
    }

    /** Notes that the connection to a rank has ended for good. */
    public void disconnected(int rank, Disconnect disconnect) {
        if (states.departures.containsKey(rank)) {
            return;
        }
        if (disconnect.kind() == Disconnect.Kind.ABSENT) {
            depart(rank, RankStates.UNKNOWN, disconnect.certain(), disconnect.text());
        } else {
            fail(new MonitorMessage.Failed(
                    new Failure(Reason.PEER_LOST, List.of(rank), "rank " + rank + " " + disconnect.text()),
                    true,
                    disconnect.certain()));
        }
        review();
    }

    /** Notes that another rank has declared this one lost, and will ignore its messages. */
    public void evicted(String text) {
        fail(new Failure(Reason.PEER_LOST, List.of(states.rank), "rank " + states.rank + " " + text));
    }

    /** Returns the stall that this rank is in now, or null. */
    public @Nullable Stall currentStall() {
        return stalls.current();
    }

    public void stalled(Stall stall) {
        if (failure.get() == null) {
            stalls.stalled(stall);
        }
    }

    /**
     * Fails the group because of a symptom, such as a broken lane, unless its cause is reported soon.
     *
     * @param call the collective that met it, or 0
     */
    public void suspect(Failure symptom, long call) {
        suspected = symptom;
        if (symptom.reason() == Reason.MISMATCH && call > 0) {
            stalls.askAgain(call, symptom.ranks());
        } else if (symptom.reason() != Reason.PEER_LOST) {
            fail(symptom);
        }
        network.schedule(SUSPICION_NANOS, () -> {
            // The control link of a rank that had died would have closed by now, so its ranks do not count as lost.
            if (failure.get() == null) {
                fail(new MonitorMessage.Failed(symptom, false, false));
            }
        });
        review();
    }

    public void fail(Failure cause) {
        fail(new MonitorMessage.Failed(cause, true, false));
    }

    private void fail(MonitorMessage.Failed report) {
        Failure cause = report.failure();
        if (cause.reason() == Reason.PEER_LOST && report.lost()) {
            cause.ranks().stream()
                    .filter(rank -> rank != states.rank)
                    .forEach(rank -> states.exclude(rank, report.certain()));
            if (cause.ranks().contains(states.rank)) {
                agreements.drop(cause);
            }
        }
        Failure first = latch(cause);
        if (announced == null) {
            boolean certain = !first.ranks().isEmpty() && states.ended.containsAll(first.ranks());
            MonitorMessage.Failed announcement = new MonitorMessage.Failed(
                    first, first.equals(cause) ? report.lost() : states.excluded.containsAll(first.ranks()), certain);
            announced = announcement;
            Log.debug("the group of rank " + states.rank + " failed: " + first);
            states.neighbours().forEach(rank -> network.send(rank, announcement));
            network.schedule(STARTUP_GRACE_NANOS, () -> startup.outcome.complete(false));
        }
        agreements.review();
    }

    private void depart(int rank, long calls, boolean certain, String text) {
        states.departures.putIfAbsent(rank, new RankStates.Departure(calls, network.now(), text));
        states.exclude(rank, certain);
    }

    /** Fails the group if a rank that has left is the cause of a symptom, or is needed by the start-up barrier. */
    private void review() {
        List<Integer> needed = !startup.outcome.isDone()
                ? startup.awaited()
                : suspected != null && suspected.reason() == Reason.PEER_LOST ? suspected.ranks() : List.of();
        for (int rank : needed) {
            RankStates.Departure departure = states.departures.get(rank);
            if (departure != null && failure.get() == null) {
                fail(new Failure(
                        Reason.PEER_LOST,
                        List.of(rank),
                        "rank " + rank + " " + departure.text() + ", but rank " + states.rank + " still needs it"));
            }
        }
        agreements.review();
    }

    /** Votes in the next agreement of a kind, and completes a future with its decision. */
    public void agree(Round.Kind kind, boolean value, CompletableFuture<MonitorMessage.Decision> outcome) {
        agreements.begin(kind, value, startup.outcome.getNow(false) ? Quorum.OWN_RANKS : quorum, outcome);
    }

    /** Keeps the ranks that stay in this group from counting this one as ended when it leaves. */
    public void moveOn() {
        agreements.moveOn();
    }

    /** Reports the ranks that are in each place, as a map and as lines. */
    public void inspect(BiConsumer<Map<String, List<Integer>>, String> report) {
        stalls.pollStatus(
                0,
                IntStream.range(0, states.size).boxed().toList(),
                poll -> report.accept(poll.places(), poll.lines()));
    }

    /**
     * Tells the connected ranks that this one leaves.
     *
     * @return what to tell any rank that asks later
     */
    public List<MonitorMessage> leave() {
        List<MonitorMessage> finalMessages = new ArrayList<>();
        if (announced != null) {
            finalMessages.add(announced);
        }
        finalMessages.addAll(agreements.decisions());
        finalMessages.add(new MonitorMessage.Leave(calls.completed(), agreements.hasMovedOn()));
        IntStream.range(0, states.size)
                .filter(rank -> rank != states.rank && network.isLinked(rank))
                .forEach(rank -> finalMessages.forEach(message -> network.send(rank, message)));
        return finalMessages;
    }
}
