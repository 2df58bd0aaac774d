package dev.ringway.internal.watch;

import static java.util.Objects.requireNonNull;

import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.text.Words;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Agrees on who is left. Owned by the monitor's thread.
 *
 * <p>Each rank enlists with its <i>leader</i>, the lowest rank that it has not excluded. The leader decides once every rank
 * that none of them has excluded is enlisted. If a leader dies while announcing, its decision either reaches the next
 * leader, because ranks that know it answer with it instead of enlisting, or it reaches nobody who is left, because an
 * enlisted rank heeds only its own leader. So all survivors get one decision. It may include ranks that have died since;
 * the new group's founding then fails, and it is shrunk in turn.
 */
final class Agreement {
    final CompletableFuture<Monitor.Survivors> outcome = new CompletableFuture<>();

    private final Standing standing;
    private final Post post;
    private final Set<Integer> enlisted = new TreeSet<>();
    private final Set<Integer> polled = new HashSet<>();
    private @Nullable Electorate electorate;
    private @Nullable Notice verdict;
    private Notice.@Nullable Enlist lastSent;

    Agreement(Standing standing, Post post) {
        this.standing = standing;
        this.post = post;
    }

    void begin(Electorate voters, long timeoutNanos) {
        electorate = voters;
        enlisted.add(standing.rank);
        // The leader knows who is missing, so the others give it time to say so.
        post.schedule(timeoutNanos, () -> {
            if (leader() == standing.rank) {
                timeOut(missing(), timeoutNanos);
            }
        });
        post.schedule(
                timeoutNanos + RollCall.PATIENCE_NANOS,
                () -> timeOut(leader() == standing.rank ? missing() : List.of(leader()), timeoutNanos));
        review();
    }

    private void timeOut(List<Integer> late, long nanos) {
        conclude(new Notice.Denial(new Failure(
                Reason.TIMEOUT,
                late,
                "shrink waited " + Words.duration(nanos) + " for " + Words.ranks(late)
                        + "; every survivor has to call shrink, or close the group")));
    }

    /** Returns the decision or the denial, if there is one. */
    @Nullable
    Notice verdict() {
        return verdict;
    }

    void receive(int from, Notice notice) {
        switch (notice) {
            case Notice.Enlist _, Notice.Poll _ when verdict != null -> post.send(from, requireNonNull(verdict));
            case Notice.Enlist _
            when standing.excluded.contains(from) -> post.send(from, new Notice.Denial(givenUp(from, standing.rank)));
            case Notice.Enlist enlist -> {
                enlisted.add(from);
                enlist.excluded()
                        .forEach(rank -> standing.exclude(rank, enlist.ended().contains(rank)));
                review();
            }
            case Notice.Decision _ when heeds(from) -> conclude(notice);
            case Notice.Denial denial
            when from == leader() || (heeds(from) && denial.failure().ranks().contains(standing.rank)) ->
                conclude(notice);
            default -> {}
        }
    }

    private boolean heeds(int from) {
        return from == leader() || (leader() == standing.rank && !standing.excluded.contains(from));
    }

    /** Takes the next step, after anything has changed. */
    void review() {
        if (electorate == null || verdict != null) {
            return;
        }
        if (leader() != standing.rank) {
            Notice.Enlist enlist = new Notice.Enlist(List.copyOf(standing.excluded), List.copyOf(standing.ended));
            if (!enlist.equals(lastSent)) {
                lastSent = enlist;
                post.send(leader(), enlist);
            }
        } else if (missing().isEmpty()) {
            conclude(decide(electorate));
        } else {
            missing().stream().filter(polled::add).forEach(rank -> post.send(rank, new Notice.Poll()));
        }
    }

    private Notice decide(Electorate voters) {
        List<Integer> survivors = enlisted.stream()
                .filter(rank -> !standing.excluded.contains(rank))
                .toList();
        Electorate next = after(survivors, voters);
        if (survivors.size() > next.absent() || (survivors.size() == next.absent() && !next.lowestAbsent())) {
            return new Notice.Decision(survivors, next);
        }
        return new Notice.Denial(new Failure(
                Reason.PEER_LOST,
                List.copyOf(standing.excluded),
                "shrink refuses to carry on with " + Words.ranks(survivors) + ": as many as " + next.absent()
                        + " others are cut off rather than dead," + " and may carry on as the job"));
    }

    /** Returns the electorate of the survivors' group, for as long as it has not been founded. */
    private Electorate after(List<Integer> survivors, Electorate voters) {
        List<Integer> cutOff = IntStream.range(0, standing.size)
                .boxed()
                .filter(rank -> !standing.ended.contains(rank) && Collections.binarySearch(survivors, rank) < 0)
                .toList();
        return new Electorate(
                voters.absent() + cutOff.size(),
                voters.lowestAbsent() || (!cutOff.isEmpty() && cutOff.getFirst() < survivors.getFirst()));
    }

    /** Ends the agreement for this rank, and for all who follow it. */
    void conclude(Notice result) {
        if (verdict != null) {
            return;
        }
        verdict = result;
        // A rank that was given up speaks for nobody: those who enlisted with it find another leader when it leaves.
        if (!(result instanceof Notice.Denial denial && denial.failure().ranks().contains(standing.rank))) {
            enlisted.stream().filter(rank -> rank != standing.rank).forEach(rank -> post.send(rank, result));
        }
        switch (result) {
            case Notice.Decision decision
            when decision.survivors().contains(standing.rank) ->
                outcome.complete(new Monitor.Survivors(decision.survivors(), decision.electorate()));
            case Notice.Denial denial ->
                outcome.completeExceptionally(denial.failure().toException(null));
            default ->
                outcome.completeExceptionally(givenUp(standing.rank, leader()).toException(null));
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
        return Math.min(standing.rank, standing.others().findFirst().orElse(standing.rank));
    }

    private List<Integer> missing() {
        return standing.others()
                .filter(rank -> !enlisted.contains(rank))
                .boxed()
                .toList();
    }
}
