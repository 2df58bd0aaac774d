package dev.ringway.internal.health.monitor;

import static java.util.Objects.requireNonNull;

import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.health.Failure;
import dev.ringway.internal.health.Quorum;
import dev.ringway.internal.support.TextFormat;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes the survivors of a group agree on who they are. Owned by the monitor's thread.
 *
 * <p>Each rank sends a vote to its <i>leader</i>, the lowest rank that it has not excluded. The leader decides once
 * every rank that no voter has excluded has voted. If a leader dies while it announces the decision, there are two
 * cases. The decision may reach the next leader, because a rank that knows it answers with it instead of voting.
 * Otherwise it reaches no survivor, because a rank accepts only a decision that its own leader has made. So all
 * survivors get the same decision. It may include ranks that have died since. The new group then fails to start, and is
 * shrunk in turn.
 */
final class ShrinkAgreement {
    final CompletableFuture<GroupMonitor.Survivors> outcome = new CompletableFuture<>();

    private final RankStates states;
    private final MonitorNetwork network;
    private final Set<Integer> voted = new TreeSet<>();
    private final Set<Integer> polled = new HashSet<>();
    private @Nullable Quorum quorum;
    private @Nullable MonitorMessage result;
    private MonitorMessage.@Nullable Vote lastSent;

    ShrinkAgreement(RankStates states, MonitorNetwork network) {
        this.states = states;
        this.network = network;
    }

    void begin(Quorum current, long timeoutNanos) {
        quorum = current;
        voted.add(states.rank);
        // The leader knows who is missing, so the others give it time to say so.
        network.schedule(timeoutNanos, () -> {
            if (leader() == states.rank) {
                timeOut(missing(), timeoutNanos);
            }
        });
        network.schedule(
                timeoutNanos + StatusPoll.TIMEOUT_NANOS,
                () -> timeOut(leader() == states.rank ? missing() : List.of(leader()), timeoutNanos));
        review();
    }

    private void timeOut(List<Integer> late, long nanos) {
        conclude(new MonitorMessage.Denial(new Failure(
                Reason.TIMEOUT,
                late,
                "shrink waited " + TextFormat.duration(nanos) + " for " + TextFormat.ranks(late)
                        + "; every survivor has to call shrink, or close the group")));
    }

    /** Returns the decision or the denial, if there is one. */
    @Nullable
    MonitorMessage result() {
        return result;
    }

    void receive(int from, MonitorMessage message) {
        switch (message) {
            case MonitorMessage.Vote _, MonitorMessage.AskForVote _
            when result != null -> network.send(from, requireNonNull(result));
            case MonitorMessage.Vote _
            when states.excluded.contains(from) ->
                network.send(from, new MonitorMessage.Denial(givenUp(from, states.rank)));
            case MonitorMessage.Vote vote -> {
                voted.add(from);
                vote.excluded()
                        .forEach(rank -> states.exclude(rank, vote.ended().contains(rank)));
                review();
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

    /** Takes the next step, after anything has changed. */
    void review() {
        if (quorum == null || result != null) {
            return;
        }
        if (leader() != states.rank) {
            MonitorMessage.Vote vote = new MonitorMessage.Vote(List.copyOf(states.excluded), List.copyOf(states.ended));
            if (!vote.equals(lastSent)) {
                lastSent = vote;
                network.send(leader(), vote);
            }
        } else if (missing().isEmpty()) {
            conclude(decide(quorum));
        } else {
            missing().stream().filter(polled::add).forEach(rank -> network.send(rank, new MonitorMessage.AskForVote()));
        }
    }

    private MonitorMessage decide(Quorum current) {
        List<Integer> survivors =
                voted.stream().filter(rank -> !states.excluded.contains(rank)).toList();
        Quorum next = after(survivors, current);
        if (survivors.size() > next.absent() || (survivors.size() == next.absent() && !next.lowestAbsent())) {
            return new MonitorMessage.Decision(survivors, next);
        }
        return new MonitorMessage.Denial(new Failure(
                Reason.PEER_LOST,
                List.copyOf(states.excluded),
                "shrink refuses to carry on with " + TextFormat.ranks(survivors) + ": as many as " + next.absent()
                        + " others are cut off rather than dead," + " and may carry on as the job"));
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

    /** Ends the agreement for this rank, and for all who follow it. */
    void conclude(MonitorMessage conclusion) {
        if (result != null) {
            return;
        }
        result = conclusion;
        // A rank that was declared lost announces nothing. Those who voted with it find another leader when it leaves.
        if (!(conclusion instanceof MonitorMessage.Denial denial
                && denial.failure().ranks().contains(states.rank))) {
            voted.stream().filter(rank -> rank != states.rank).forEach(rank -> network.send(rank, conclusion));
        }
        switch (conclusion) {
            case MonitorMessage.Decision decision
            when decision.survivors().contains(states.rank) ->
                outcome.complete(new GroupMonitor.Survivors(decision.survivors(), decision.quorum()));
            case MonitorMessage.Denial denial ->
                outcome.completeExceptionally(denial.failure().toException(null));
            default ->
                outcome.completeExceptionally(givenUp(states.rank, leader()).toException(null));
        }
    }

    private static Failure givenUp(int rank, int by) {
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
        return states.others().filter(rank -> !voted.contains(rank)).boxed().toList();
    }
}
