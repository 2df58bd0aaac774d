package dev.ringway.internal.health.monitor;

import static java.util.Objects.requireNonNull;

import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.health.Failure;
import dev.ringway.internal.health.Quorum;
import dev.ringway.internal.support.TextFormat;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes the survivors of a group agree on who they are, and on the AND of a value of each. Owned by the monitor's
 * thread.
 *
 * <p>Each rank sends a vote to its <i>leader</i>, the lowest rank that it has not excluded. The leader decides once
 * every rank that no voter has excluded has voted. If a leader dies while it announces the decision, there are two
 * cases. The decision may reach the next leader, because a rank that knows it answers with it instead of voting.
 * Otherwise it reaches no survivor, because a rank accepts only a decision that its own leader has made. So all
 * survivors get the same decision. It may include ranks that have died since.
 */
final class Agreement {
    /** The time-out is looked at this often, so that no timer outlasts the agreement by long. */
    private static final long CHECK_NANOS = 500_000_000;

    /** Is told of the decision or the denial, and of the failure if this rank may not act on a decision. */
    interface Listener {
        void concluded(MonitorMessage.OfRound conclusion, @Nullable Failure failure);
    }

    private final Round round;
    private final RankStates states;
    private final MonitorNetwork network;
    private final Listener listener;
    private final Map<Integer, Boolean> votes = new TreeMap<>();
    private final Set<Integer> polled = new HashSet<>();

    /** The ranks that have voted here or asked for this rank's vote, and so wait for its conclusion. */
    private final Set<Integer> waiting = new TreeSet<>();

    private CompletableFuture<MonitorMessage.Decision> outcome = new CompletableFuture<>();
    private @Nullable Quorum quorum;
    private MonitorMessage.@Nullable OfRound result;
    private @Nullable Failure failure;
    private MonitorMessage.@Nullable Vote lastSent;

    Agreement(Round round, RankStates states, MonitorNetwork network, Listener listener) {
        this.round = round;
        this.states = states;
        this.network = network;
        this.listener = listener;
    }

    void begin(boolean value, Quorum current, long timeoutNanos, CompletableFuture<MonitorMessage.Decision> future) {
        quorum = current;
        outcome = future;
        votes.put(states.rank, value);
        completeOutcome();
        review();
        checkTimeout(network.now(), timeoutNanos);
    }

    private void checkTimeout(long since, long timeoutNanos) {
        if (result != null) {
            return;
        }
        // The leader knows who is missing, so the others give it time to say so.
        boolean leads = leader() == states.rank;
        long left = since + timeoutNanos + (leads ? 0 : StatusPoll.TIMEOUT_NANOS) - network.now();
        if (left > 0) {
            network.schedule(Math.min(left, CHECK_NANOS), () -> checkTimeout(since, timeoutNanos));
            return;
        }
        List<Integer> late = leads ? missing() : List.of(leader());
        deny(new Failure(
                Reason.TIMEOUT,
                late,
                round.kind() + " waited " + TextFormat.duration(timeoutNanos) + " for " + TextFormat.ranks(late)
                        + "; every survivor has to call " + round.kind() + ", or close the group"));
    }

    /** Returns the decision or the denial, if there is one. */
    @Nullable
    MonitorMessage result() {
        return result;
    }

    void receive(int from, MonitorMessage.OfRound message) {
        switch (message) {
            case MonitorMessage.Vote _, MonitorMessage.AskForVote _
            when result != null -> {
                if (isForOthers(requireNonNull(result))) {
                    network.send(from, result);
                }
            }
            case MonitorMessage.AskForVote _ -> waiting.add(from);
            case MonitorMessage.Vote _ when states.excluded.contains(from) -> waiting.add(from);
            case MonitorMessage.Vote vote -> {
                waiting.add(from);
                votes.put(from, vote.value());
                vote.excluded()
                        .forEach(rank -> states.exclude(rank, vote.ended().contains(rank)));
            }
            // A rank that moves on relays its leader's decision, which may get here before the leader's own message, or
            // instead of it.
            case MonitorMessage.Decision decision
            when obeys(from) || decision.survivors().getFirst() == leader() -> conclude(message);
            case MonitorMessage.Denial denial
            when from == leader() || (obeys(from) && denial.failure().ranks().contains(states.rank)) ->
                conclude(message);
            default -> {}
        }
    }

    private boolean obeys(int from) {
        return from == leader() || (leader() == states.rank && !states.excluded.contains(from));
    }

    /** Takes the next step. The monitor calls this after each message, and whenever a rank is excluded. */
    void review() {
        // A rank that this one has given up may not know it, and would wait for an answer until its time-out.
        for (int rank : List.copyOf(waiting)) {
            if (result == null && states.excluded.contains(rank)) {
                waiting.remove(rank);
                network.send(rank, new MonitorMessage.Denial(round, givenUp(rank, states.rank)));
            }
        }
        if (quorum == null || result != null) {
            return;
        }
        if (leader() != states.rank) {
            MonitorMessage.Vote vote = new MonitorMessage.Vote(
                    round,
                    requireNonNull(votes.get(states.rank)),
                    List.copyOf(states.excluded),
                    List.copyOf(states.ended));
            if (!vote.equals(lastSent)) {
                lastSent = vote;
                network.send(leader(), vote);
            }
        } else if (missing().isEmpty()) {
            conclude(decide(quorum));
        } else {
            missing().stream()
                    .filter(polled::add)
                    .forEach(rank -> network.send(rank, new MonitorMessage.AskForVote(round)));
        }
    }

    private MonitorMessage.OfRound decide(Quorum current) {
        List<Integer> survivors = votes.keySet().stream()
                .filter(rank -> !states.excluded.contains(rank))
                .toList();
        Quorum next = after(survivors, current);
        if (survivors.size() > next.absent() || (survivors.size() == next.absent() && !next.lowestAbsent())) {
            boolean all = survivors.stream().allMatch(rank -> requireNonNull(votes.get(rank)));
            return new MonitorMessage.Decision(round, all, survivors, next);
        }
        return new MonitorMessage.Denial(
                round,
                new Failure(
                        Reason.PEER_LOST,
                        List.copyOf(states.excluded),
                        round.kind() + " refuses to carry on with " + TextFormat.ranks(survivors) + ": as many as "
                                + next.absent() + " others are cut off rather than dead, and may carry on as the job"));
    }

    /** Returns the quorum that holds until the survivors' group has passed its start-up barrier. */
    private Quorum after(List<Integer> survivors, Quorum current) {
        List<Integer> cutOff = IntStream.range(0, states.size)
                .boxed()
                .filter(rank -> !states.ended.contains(rank) && Collections.binarySearch(survivors, rank) < 0)
                .toList();
        return new Quorum(
                current.absent() + cutOff.size(),
                current.lowestAbsent() || (!cutOff.isEmpty() && cutOff.getFirst() < survivors.getFirst()));
    }

    /** Ends the agreement with a failure, unless it has ended. */
    void deny(Failure cause) {
        conclude(new MonitorMessage.Denial(round, cause));
    }

    /** Ends the agreement for this rank, and for all who follow it. */
    private void conclude(MonitorMessage.OfRound conclusion) {
        if (result != null) {
            return;
        }
        result = conclusion;
        if (isForOthers(conclusion)) {
            waiting.forEach(rank -> network.send(rank, conclusion));
        }
        if (conclusion instanceof MonitorMessage.Denial denial) {
            failure = denial.failure();
        } else if (!((MonitorMessage.Decision) conclusion).survivors().contains(states.rank)) {
            failure = givenUp(states.rank, leader());
        }
        listener.concluded(conclusion, failure);
        completeOutcome();
    }

    /** A rank that was declared lost announces nothing. Those who voted with it find another leader when it leaves. */
    private boolean isForOthers(MonitorMessage conclusion) {
        return !(conclusion instanceof MonitorMessage.Denial denial
                && denial.failure().ranks().contains(states.rank));
    }

    private void completeOutcome() {
        if (failure != null) {
            outcome.completeExceptionally(failure.toException(null));
        } else if (result instanceof MonitorMessage.Decision decision) {
            outcome.complete(decision);
        }
    }

    static Failure givenUp(int rank, int by) {
        return new Failure(
                Reason.PEER_LOST,
                List.of(rank),
                "rank " + rank + " was given up for lost" + (by == rank ? "" : " by rank " + by)
                        + ", and the others carry on without it");
    }

    private int leader() {
        return Math.min(states.rank, states.others().findFirst().orElse(states.rank));
    }

    private List<Integer> missing() {
        return states.others().filter(rank -> !votes.containsKey(rank)).boxed().toList();
    }
}
