package dev.ringway.internal.watch;

import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.text.Log;
import dev.ringway.internal.text.Words;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds out why a call is not moving. Owned by the monitor's thread.
 *
 * <p>No collective ends before every rank has started it. So if ranks are in different calls, two neighbours among them
 * are, and both stall; the later one's question to its neighbours shows it. That holds whatever algorithms they chose,
 * and costs a healthy call nothing.
 */
final class Inquiry {
    /** How long the last messages of a rank that has left may take to arrive. */
    private static final long GRACE_NANOS = 500_000_000;

    private final Standing standing;
    private final Post post;
    private final Journal journal;
    private final Monitor.Patience patience;
    private final Consumer<Failure> fail;
    private final Map<Integer, RollCall> rollCalls = new HashMap<>();
    private final Set<Integer> asked = new HashSet<>();
    private long askedAbout;
    private int rolls;
    private long warnedOfCall;
    private long quietUntil;
    private boolean timingOut;

    Inquiry(Standing standing, Post post, Journal journal, Monitor.Patience patience, Consumer<Failure> fail) {
        this.standing = standing;
        this.post = post;
        this.journal = journal;
        this.patience = patience;
        this.fail = fail;
        this.quietUntil = post.now();
    }

    void stalled(Stall stall) {
        long waited = post.now() - stall.since();
        Failure desertion = desertion(stall, waited);
        if (desertion != null) {
            fail.accept(desertion);
            return;
        }
        if (stall.call() > 0) {
            ask(
                    stall.call(),
                    IntStream.concat(
                            standing.neighbours(), stall.awaited().stream().mapToInt(Integer::intValue)));
        } else {
            stall.awaited().stream()
                    .filter(rank -> rank != standing.rank && !post.isLinked(rank))
                    .forEach(rank -> post.send(rank, new Notice.Query(0, 0)));
        }
        // Low ranks go first, and their roll call or their failure spares the rest theirs.
        long turn = Stall.REPORT_NANOS * Math.min(10, Integer.SIZE - Integer.numberOfLeadingZeros(standing.rank));
        if (waited >= patience.timeoutNanos() + turn && !timingOut) {
            timingOut = true;
            rollCall(
                    stall.call(),
                    concerned(stall),
                    roll -> fail.accept(new Failure(
                            Reason.TIMEOUT,
                            late(stall, roll),
                            account(stall, waited, roll) + "\nIf ranks can be this far apart, raise RINGWAY_TIMEOUT")));
        } else if (waited >= patience.warnNanos() + turn && isNews(stall)) {
            warnedOfCall = Math.max(warnedOfCall, stall.call());
            quietUntil = post.now() + patience.warnNanos();
            rollCall(stall.call(), concerned(stall), roll -> Log.warn(account(stall, waited, roll)));
        }
    }

    private boolean isNews(Stall stall) {
        return !timingOut && (stall.call() > 0 ? stall.call() > warnedOfCall : post.now() - quietUntil >= 0);
    }

    /** Returns the failure of a call that needs a rank which has left, if it does. */
    private @Nullable Failure desertion(Stall stall, long waited) {
        boolean anyWillDo = stall.call() == 0 && stall.awaited().isEmpty();
        for (Map.Entry<Integer, Standing.Departure> left : standing.departures.entrySet()) {
            Standing.Departure departure = left.getValue();
            boolean overdue = Math.min(waited, post.now() - departure.at()) >= GRACE_NANOS;
            boolean needed = stall.call() > 0 && departure.calls() != Standing.UNKNOWN
                    ? departure.calls() < stall.call()
                    : overdue
                            && (anyWillDo
                                    ? standing.others().findAny().isEmpty()
                                    : stall.awaited().contains(left.getKey()));
            if (needed) {
                return new Failure(
                        Reason.PEER_LOST,
                        List.of(left.getKey()),
                        "rank " + left.getKey() + " " + departure.text() + ", but rank " + standing.rank
                                + " needs it for " + (stall.call() > 0 ? "call " + stall.call() + ", " : "")
                                + stall.description());
            }
        }
        return null;
    }

    /** Asks ranks what they did as a call, even those that had not come to it when last asked. */
    void askAgain(long call, List<Integer> ranks) {
        ranks.forEach(asked::remove);
        ask(call, ranks.stream().mapToInt(Integer::intValue));
    }

    private void ask(long call, IntStream ranks) {
        if (call != askedAbout) {
            askedAbout = call;
            asked.clear();
        }
        ranks.filter(rank -> rank != standing.rank && asked.add(rank))
                .forEach(rank -> post.send(rank, new Notice.Query(call, 0)));
    }

    Notice.Answer answer(Notice.Query query) {
        if (query.roll() != 0) {
            warnedOfCall = Math.max(warnedOfCall, query.call());
        }
        Journal.Entry entry = journal.entry(query.call());
        return new Notice.Answer(
                query,
                journal.started(),
                entry == null ? 0 : entry.signature(),
                entry == null ? "" : entry.description(),
                query.roll() == 0 ? "" : journal.whereabouts());
    }

    void receive(int from, Notice.Answer answer) {
        Journal.Entry own = journal.entry(answer.query().call());
        if (own != null && answer.signature() != 0 && answer.signature() != own.signature()) {
            boolean lower = standing.rank < from;
            List<Integer> pair = lower ? List.of(standing.rank, from) : List.of(from, standing.rank);
            fail.accept(new Failure(
                    Reason.MISMATCH,
                    pair,
                    "call " + answer.query().call() + " differs: rank " + pair.get(0) + " is in "
                            + (lower ? own.description() : answer.description()) + ", rank " + pair.get(1) + " in "
                            + (lower ? answer.description() : own.description())));
        }
        RollCall roll = rollCalls.get(answer.query().roll());
        if (roll != null) {
            roll.receive(from, answer);
        }
    }

    void rollCall(long call, List<Integer> ranks, Consumer<RollCall> onEnd) {
        Notice.Query query = new Notice.Query(call, ++rolls);
        RollCall roll = new RollCall(standing, ranks, ended -> {
            rollCalls.remove(query.roll());
            onEnd.accept(ended);
        });
        rollCalls.put(query.roll(), roll);
        post.schedule(RollCall.PATIENCE_NANOS, roll::end);
        ranks.stream().filter(rank -> rank != standing.rank).forEach(rank -> post.send(rank, query));
        roll.receive(standing.rank, answer(query));
    }

    private List<Integer> concerned(Stall stall) {
        return stall.call() > 0 || stall.awaited().isEmpty()
                ? IntStream.range(0, standing.size).boxed().toList()
                : Stream.concat(Stream.of(standing.rank), stall.awaited().stream())
                        .distinct()
                        .sorted()
                        .toList();
    }

    private List<Integer> late(Stall stall, RollCall roll) {
        List<Integer> behind = roll.behind(stall.call());
        if (!behind.isEmpty()) {
            return behind;
        }
        return stall.awaited().isEmpty() ? standing.others().boxed().toList() : stall.awaited();
    }

    private String account(Stall stall, long waited, RollCall roll) {
        return "rank " + standing.rank + " has waited " + Words.duration(waited) + " in " + stall.title() + " for "
                + Words.ranks(late(stall, roll)) + ":" + roll.lines();
    }
}
