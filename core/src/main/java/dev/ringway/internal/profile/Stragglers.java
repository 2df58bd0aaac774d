package dev.ringway.internal.profile;

import dev.ringway.internal.health.control.Member;
import dev.ringway.internal.support.Json;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/**
 * Finds the ranks that keep the others waiting.
 *
 * <p>Some rank is last in every call, so that alone proves nothing. The last rank is charged with how much later it
 * came than the median of the others, but only as far as it had also spent longer outside Ringway than they had. So a
 * rank is not blamed for having itself waited for another, or for its place in an algorithm.
 */
final class Stragglers implements CallMatcher.Sink {
    /** A rank is named if its charges, without the largest, are this part of the whole time. */
    private static final double MIN_SHARE = 0.1;

    // Less will do for a rank that is last in most calls, and by a margin that the scheduler does not explain.
    private static final double MIN_STEADY_SHARE = 0.02;
    private static final double STEADY = 0.8;
    private static final double MIN_STEADY_NANOS = 1e6;

    private static final class Account {
        final Member member;
        double calls;
        double last;
        double nanos;
        double largestNanos;

        Account(Member member) {
            this.member = member;
        }
    }

    private final Map<Long, Account> accounts = new LinkedHashMap<>();
    private long firstStart = Long.MAX_VALUE;
    private long lastEnd = Long.MIN_VALUE;

    @Override
    public void slice(Slice slice, long waitingNanos) {}

    @Override
    public void collective(List<Slice> slices) {
        if (slices.size() == 1) {
            return;
        }
        Slice last = slices.getFirst();
        int weight = 1;
        for (Slice slice : slices) {
            last = slice.start() > last.start() ? slice : last;
            weight = Math.max(weight, slice.call().weight());
            firstStart = Math.min(firstStart, slice.start());
        }
        lastEnd = Math.max(lastEnd, last.start() + last.duration());
        for (Slice slice : slices) {
            accountOf(slice).calls += weight;
        }
        long later = last.start() - medianOfOthers(slices, last, Slice::start);
        long busier = last.call().busyNanos()
                - medianOfOthers(slices, last, slice -> slice.call().busyNanos());
        double charge = (double) weight * (double) Math.max(0, Math.min(later, busier));
        Account account = accountOf(last);
        account.last += weight;
        account.nanos += charge;
        account.largestNanos = Math.max(account.largestNanos, charge);
    }

    private Account accountOf(Slice slice) {
        return accounts.computeIfAbsent(slice.member().incarnation(), _ -> new Account(slice.member()));
    }

    @SuppressWarnings("ReferenceEquality")
    private static long medianOfOthers(List<Slice> slices, Slice one, ToLongFunction<Slice> value) {
        long[] others = new long[slices.size() - 1];
        int count = 0;
        for (Slice slice : slices) {
            if (slice != one) {
                others[count++] = value.applyAsLong(slice);
            }
        }
        Arrays.sort(others);
        return others[(count - 1) / 2];
    }

    /** Returns the stragglers, the worst first. */
    private List<Account> named() {
        double span = (double) lastEnd - (double) firstStart;
        double total =
                accounts.values().stream().mapToDouble(account -> account.nanos).sum();
        return accounts.values().stream()
                .filter(account -> {
                    double share = (account.nanos - account.largestNanos) / span;
                    boolean steady =
                            account.last >= STEADY * account.calls && account.nanos >= MIN_STEADY_NANOS * account.last;
                    boolean standsOut = account.nanos >= 2 * (total - account.nanos) / (accounts.size() - 1);
                    return standsOut && share >= (steady ? MIN_STEADY_SHARE : MIN_SHARE);
                })
                .sorted(Comparator.comparingDouble(account -> -account.nanos))
                .toList();
    }

    /** Returns a line for each straggler, or one that says that there is none. */
    String text() {
        List<Account> named = named();
        return named.isEmpty()
                ? "no straggler: no rank held the others up"
                : named.stream().map(Stragglers::sentence).collect(Collectors.joining("\n"));
    }

    private static String sentence(Account account) {
        return String.format(
                Locale.ROOT,
                "%s was last in %.0f%% of calls and kept the others waiting %s s",
                account.member.nameInJob(),
                100 * account.last / account.calls,
                String.format(Locale.ROOT, account.nanos >= 1e9 ? "%.1f" : "%.2f", account.nanos / 1e9));
    }

    List<?> json() {
        return named().stream()
                .map(account -> Json.object(
                        "rank",
                        account.member.firstRank() == Member.LATE ? null : account.member.firstRank(),
                        "host",
                        account.member.host().name(),
                        "pid",
                        account.member.pid(),
                        "shareOfCallsLast",
                        account.last / account.calls,
                        "waitingSeconds",
                        account.nanos / 1e9,
                        "text",
                        sentence(account)))
                .toList();
    }
}
