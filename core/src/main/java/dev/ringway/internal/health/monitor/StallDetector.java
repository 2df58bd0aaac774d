package dev.ringway.internal.health.monitor;

import static java.util.Objects.requireNonNull;

import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.health.CallLog;
import dev.ringway.internal.health.Failure;
import dev.ringway.internal.health.Stall;
import dev.ringway.internal.support.Log;
import dev.ringway.internal.support.TextFormat;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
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

    /** In a larger group, a rank that has been polled leaves the warning to the one that polled it. */
    private static final int MAX_RANKS_THAT_ALL_WARN = 16;

    /** How long a report of a stall stays true. The driver repeats it several times as often. */
    private static final long FRESH_NANOS = 5 * Stall.REPORT_NANOS;

    /**
     * How long the last data of ranks that have finished a call and left may take, before it counts as lost on the way.
     */
    private static final long LAST_DATA_NANOS = 10_000_000_000L;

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
    private @Nullable Stall latest;
    private long latestAt;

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

    /** Returns the stall that this rank is in now, or null. Of several, it is one that a thread is blocked on. */
    @Nullable
    Stall current() {
        boolean over = latest == null
                || network.now() - latestAt > FRESH_NANOS
                || (latest.call() > 0 && calls.completed() >= latest.call());
        return over ? null : latest;
    }

    void stalled(Stall stall) {
        Stall before = current();
        if (stall.blocking() || before == null || !before.blocking()) {
            latest = stall;
            latestAt = network.now();
        }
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
            // Only a link tells that a rank has left. A receive from any rank needs more of them once all linked ranks
            // have.
            boolean asksAll = stall.awaited().isEmpty() && states.others().noneMatch(network::isLinked);
            (asksAll ? states.others().boxed() : stall.awaited().stream())
                    .filter(rank -> rank != states.rank && !network.isLinked(rank))
                    .forEach(rank -> network.send(rank, new MonitorMessage.Query(0, 0)));
        }
        // Low ranks poll first. Their poll or their failure reaches the others, which then need not poll as well.
        long turn = Stall.REPORT_NANOS * Math.min(10, Integer.SIZE - Integer.numberOfLeadingZeros(states.rank));
        if (waited >= timeouts.timeoutNanos() + turn && !timingOut) {
            timingOut = true;
            pollStatus(
                    stall.call(),
                    everyone(),
                    poll -> fail.accept(new Failure(
                            Reason.TIMEOUT,
                            poll.deadlock().isEmpty() ? late(stall, poll) : poll.deadlock(),
                            describe(stall, waited, poll)
                                    + (poll.deadlock().isEmpty()
                                            ? "\nIf ranks can be this far apart, raise RINGWAY_TIMEOUT"
                                            : ""))));
        } else if (waited >= timeouts.warnNanos() + turn && needsWarning(stall)) {
            warnedOfCall = Math.max(warnedOfCall, stall.call());
            quietUntil = network.now() + timeouts.warnNanos();
            pollStatus(stall.call(), everyone(), poll -> Log.warn(network.explain(describe(stall, waited, poll))));
        }
    }

    private boolean needsWarning(Stall stall) {
        return !timingOut && (stall.call() > 0 ? stall.call() > warnedOfCall : network.now() - quietUntil >= 0);
    }

    /** Returns the failure of a call that needs ranks which have left, if it does. */
    private @Nullable Failure missingRank(Stall stall, long waited) {
        boolean anyWillDo = stall.call() == 0 && stall.awaited().isEmpty();
        boolean dataIsLost = waited >= LAST_DATA_NANOS
                && stall.awaited().stream()
                        .allMatch(rank -> states.departures.containsKey(rank)
                                && network.now()
                                                - requireNonNull(states.departures.get(rank))
                                                        .at()
                                        >= LAST_DATA_NANOS);
        Map<String, List<Integer>> neededByText = new LinkedHashMap<>();
        for (Map.Entry<Integer, RankStates.Departure> left : states.departures.entrySet()) {
            RankStates.Departure departure = left.getValue();
            boolean overdue = Math.min(waited, network.now() - departure.at()) >= GRACE_NANOS;
            boolean needed = stall.call() > 0 && departure.calls() != RankStates.UNKNOWN
                    ? departure.calls() < stall.call()
                            || (dataIsLost && stall.awaited().contains(left.getKey()))
                    : overdue
                            && (anyWillDo
                                    ? states.others().findAny().isEmpty()
                                    : stall.awaited().contains(left.getKey()));
            if (needed) {
                neededByText
                        .computeIfAbsent(departure.text(), _ -> new ArrayList<>())
                        .add(left.getKey());
            } else if (anyWillDo) {
                return null;
            }
        }
        List<Integer> ranks =
                neededByText.values().stream().flatMap(List::stream).sorted().toList();
        if (ranks.isEmpty()) {
            return null;
        }
        return new Failure(
                Reason.PEER_LOST,
                ranks,
                neededByText.entrySet().stream()
                                .map(left -> TextFormat.ranks(left.getValue()) + " " + left.getKey())
                                .collect(Collectors.joining("; "))
                        + ", but rank " + states.rank + " needs "
                        + (ranks.size() == 1 ? "it" : anyWillDo ? "one of them" : "them") + " for "
                        + (stall.call() > 0 ? "call " + stall.call() + ", " : "") + stall.description()
                        + (stall.unreceived().isEmpty() ? "" : ". It holds " + stall.unreceived()));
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
        if (query.poll() != 0 && states.size > MAX_RANKS_THAT_ALL_WARN) {
            quietUntil = network.now() + timeouts.warnNanos();
        }
        CallLog.Entry entry = calls.entry(query.call());
        return new MonitorMessage.Answer(
                query,
                calls.started(),
                entry == null ? 0 : entry.signature(),
                entry == null ? "" : entry.description(),
                query.poll() == 0 ? "" : calls.position() + describeOwnWait(),
                query.poll() == 0 ? MonitorMessage.Blocked.NOT : blocked());
    }

    private String describeOwnWait() {
        Stall own = current();
        Stall elsewhere = network.stallElsewhere();
        String applicants = network.applicants();
        return (applicants.isEmpty() ? "" : "; " + applicants)
                + (own != null && own.call() == 0 ? "; waits in " + own.description() : "")
                + (elsewhere != null ? "; waits in another group, in " + elsewhere.description() : "")
                + (own != null && !own.unreceived().isEmpty() ? "; holds " + own.unreceived() : "");
    }

    /** Returns what a thread is blocked on. A wait that has only just begun may end as soon, and does not count. */
    private MonitorMessage.Blocked blocked() {
        long minNanos = Math.min(GRACE_NANOS, Math.min(timeouts.warnNanos(), timeouts.timeoutNanos()) / 2);
        Stall own = current();
        if (own != null && own.blocking() && own.waitedNanos() >= minNanos) {
            return new MonitorMessage.Blocked(true, own.call(), own.awaited());
        }
        Stall elsewhere = network.stallElsewhere();
        List<Integer> ranks = elsewhere == null || elsewhere.waitedNanos() < minNanos
                ? List.of()
                : elsewhere.awaited().stream()
                        .map(network.members()::indexOf)
                        .filter(rank -> rank >= 0)
                        .toList();
        return ranks.isEmpty() ? MonitorMessage.Blocked.NOT : new MonitorMessage.Blocked(true, 0, ranks);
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

    private List<Integer> everyone() {
        return IntStream.range(0, states.size).boxed().toList();
    }

    private List<Integer> late(Stall stall, StatusPoll poll) {
        List<Integer> behind = stall.call() > 0 ? poll.behind(stall.call()) : List.of();
        if (!behind.isEmpty()) {
            return behind;
        }
        return stall.awaited().isEmpty() ? states.others().boxed().toList() : stall.awaited();
    }

    private String describe(Stall stall, long waited, StatusPoll poll) {
        return "rank " + states.rank + " has waited " + TextFormat.duration(waited) + " in " + stall.title() + " for "
                + TextFormat.ranks(late(stall, poll)) + ":" + poll.lines() + describeDeadlock(poll.deadlock());
    }

    private static String describeDeadlock(List<Integer> cycle) {
        if (cycle.isEmpty()) {
            return "";
        }
        return "\nThis is a deadlock: rank " + cycle.getFirst() + " waits for "
                + Stream.concat(cycle.stream().skip(1), Stream.of(cycle.getFirst()))
                        .map(rank -> "rank " + rank)
                        .collect(Collectors.joining(", which waits for "))
                + ". Compare their tags and the order of their calls; ranks that send to each other need sendReceive or async()";
    }
}
