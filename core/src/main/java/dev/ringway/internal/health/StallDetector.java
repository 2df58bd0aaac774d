package dev.ringway.internal.health;

import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.support.Log;
import dev.ringway.internal.support.TextFormat;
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
 * <p>No collective ends before every rank has started it. So if any two ranks are in different calls, then two
 * neighbours are too, and both stall. A stalled rank asks its neighbours which call they are in, and so finds the
 * mismatch. This works whatever algorithms they chose, and costs a healthy call nothing.
 */
final class StallDetector {
    /** How long the last messages of a rank that has left may take to arrive. */
    private static final long GRACE_NANOS = 500_000_000;

    private final RankStates states;
    private final MonitorNetwork network;
    private final CallLog calls;
    private final GroupMonitor.Timeouts timeouts;
    private final Consumer<Failure> fail;
    private final Map<Integer, StatusPoll> polls = new HashMap<>();
    private final Set<Integer> asked = new HashSet<>();
    private long askedAbout;
    private int pollCount;
    private long warnedOfCall;
    private long quietUntil;
    private boolean timingOut;

    StallDetector(
            RankStates states,
            MonitorNetwork network,
            CallLog calls,
            GroupMonitor.Timeouts timeouts,
            Consumer<Failure> fail) {
        this.states = states;
        this.network = network;
        this.calls = calls;
        this.timeouts = timeouts;
        this.fail = fail;
        this.quietUntil = network.now();
    }

    void stalled(Stall stall) {
        long waited = stall.waitedNanos();
        Failure missingRank = missingRank(stall, waited);
        if (missingRank != null) {
            fail.accept(missingRank);
            return;
        }
        if (stall.call() > 0) {
            ask(
                    stall.call(),
                    IntStream.concat(
                            states.neighbours(), stall.awaited().stream().mapToInt(Integer::intValue)));
        } else {
            stall.awaited().stream()
                    .filter(rank -> rank != states.rank && !network.isLinked(rank))
                    .forEach(rank -> network.send(rank, new MonitorMessage.Query(0, 0)));
        }
        // Low ranks poll first. Their poll or their failure reaches the others, which then need not poll as well.
        long turn = Stall.REPORT_NANOS * Math.min(10, Integer.SIZE - Integer.numberOfLeadingZeros(states.rank));
        if (waited >= timeouts.timeoutNanos() + turn && !timingOut) {
            timingOut = true;
            pollStatus(
                    stall.call(),
                    concerned(stall),
                    poll -> fail.accept(new Failure(
                            Reason.TIMEOUT,
                            late(stall, poll),
                            describe(stall, waited, poll)
                                    + "\nIf ranks can be this far apart, raise RINGWAY_TIMEOUT")));
        } else if (waited >= timeouts.warnNanos() + turn && needsWarning(stall)) {
            warnedOfCall = Math.max(warnedOfCall, stall.call());
            quietUntil = network.now() + timeouts.warnNanos();
            pollStatus(stall.call(), concerned(stall), poll -> Log.warn(describe(stall, waited, poll)));
        }
    }

    private boolean needsWarning(Stall stall) {
        return !timingOut && (stall.call() > 0 ? stall.call() > warnedOfCall : network.now() - quietUntil >= 0);
    }

    /** Returns the failure of a call that needs a rank which has left, if it does. */
    private @Nullable Failure missingRank(Stall stall, long waited) {
        boolean anyWillDo = stall.call() == 0 && stall.awaited().isEmpty();
        for (Map.Entry<Integer, RankStates.Departure> left : states.departures.entrySet()) {
            RankStates.Departure departure = left.getValue();
            boolean overdue = Math.min(waited, network.now() - departure.at()) >= GRACE_NANOS;
            boolean needed = stall.call() > 0 && departure.calls() != RankStates.UNKNOWN
                    ? departure.calls() < stall.call()
                    : overdue
                            && (anyWillDo
                                    ? states.others().findAny().isEmpty()
                                    : stall.awaited().contains(left.getKey()));
            if (needed) {
                return new Failure(
                        Reason.PEER_LOST,
                        List.of(left.getKey()),
                        "rank " + left.getKey() + " " + departure.text() + ", but rank " + states.rank
                                + " needs it for " + (stall.call() > 0 ? "call " + stall.call() + ", " : "")
                                + stall.description());
            }
        }
        return null;
    }

    /** Asks ranks which collective they made under a call number, even if they have been asked before. */
    void askAgain(long call, List<Integer> ranks) {
        ranks.forEach(asked::remove);
        ask(call, ranks.stream().mapToInt(Integer::intValue));
    }

    private void ask(long call, IntStream ranks) {
        if (call != askedAbout) {
            askedAbout = call;
            asked.clear();
        }
        ranks.filter(rank -> rank != states.rank && asked.add(rank))
                .forEach(rank -> network.send(rank, new MonitorMessage.Query(call, 0)));
    }

    MonitorMessage.Answer answer(MonitorMessage.Query query) {
        if (query.poll() != 0) {
            warnedOfCall = Math.max(warnedOfCall, query.call());
        }
        CallLog.Entry entry = calls.entry(query.call());
        return new MonitorMessage.Answer(
                query,
                calls.started(),
                entry == null ? 0 : entry.signature(),
                entry == null ? "" : entry.description(),
                query.poll() == 0 ? "" : calls.position());
    }

    void receive(int from, MonitorMessage.Answer answer) {
        CallLog.Entry own = calls.entry(answer.query().call());
        if (own != null && answer.signature() != 0 && answer.signature() != own.signature()) {
            boolean lower = states.rank < from;
            List<Integer> pair = lower ? List.of(states.rank, from) : List.of(from, states.rank);
            fail.accept(new Failure(
                    Reason.MISMATCH,
                    pair,
                    "call " + answer.query().call() + " differs: rank " + pair.get(0) + " is in "
                            + (lower ? own.description() : answer.description()) + ", rank " + pair.get(1) + " in "
                            + (lower ? answer.description() : own.description())));
        }
        StatusPoll poll = polls.get(answer.query().poll());
        if (poll != null) {
            poll.receive(from, answer);
        }
    }

    void pollStatus(long call, List<Integer> ranks, Consumer<StatusPoll> onEnd) {
        MonitorMessage.Query query = new MonitorMessage.Query(call, ++pollCount);
        StatusPoll poll = new StatusPoll(states, ranks, ended -> {
            polls.remove(query.poll());
            onEnd.accept(ended);
        });
        polls.put(query.poll(), poll);
        network.schedule(StatusPoll.TIMEOUT_NANOS, poll::end);
        ranks.stream().filter(rank -> rank != states.rank).forEach(rank -> network.send(rank, query));
        poll.receive(states.rank, answer(query));
    }

    private List<Integer> concerned(Stall stall) {
        return stall.call() > 0 || stall.awaited().isEmpty()
                ? IntStream.range(0, states.size).boxed().toList()
                : Stream.concat(Stream.of(states.rank), stall.awaited().stream())
                        .distinct()
                        .sorted()
                        .toList();
    }

    private List<Integer> late(Stall stall, StatusPoll poll) {
        List<Integer> behind = poll.behind(stall.call());
        if (!behind.isEmpty()) {
            return behind;
        }
        return stall.awaited().isEmpty() ? states.others().boxed().toList() : stall.awaited();
    }

    private String describe(Stall stall, long waited, StatusPoll poll) {
        return "rank " + states.rank + " has waited " + TextFormat.duration(waited) + " in " + stall.title() + " for "
                + TextFormat.ranks(late(stall, poll)) + ":" + poll.lines();
    }
}
