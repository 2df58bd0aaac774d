package dev.ringway.internal.profile;

import dev.ringway.internal.call.TracedCall;
import dev.ringway.internal.health.control.ControlMessage;
import dev.ringway.internal.health.control.Member;
import dev.ringway.internal.health.control.MemberTable;
import dev.ringway.internal.support.Deadline;
import dev.ringway.internal.support.net.WireReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Polls a job's ranks for one session, and turns their answers into totals and stragglers. Owned by one thread. */
final class TraceCollector {
    /** The time between two polls. */
    static final Duration INTERVAL = Duration.ofMillis(250);

    /** How many calls all ranks together send for each poll. That keeps this thread's share of a core below 1%. */
    private static final int CALLS_PER_POLL = 600;

    /** How many calls all ranks together hold, at about 100 bytes each. */
    private static final int CALLS_HELD = 1 << 18;

    private static final int MAX_TRACKS = 64;

    /** Marks share a track, on which a viewer nests them. */
    private static final int MARK_TRACK = 99;

    private static final int CLOCK_POLLS = 4;
    private static final long MATCH_NANOS = 2_000_000_000;

    /** What is known of one rank. */
    private static final class Source {
        final ClockOffset offset;

        /** The end of the last slice on each track, by that rank's clock. */
        final List<Long> trackEnds = new ArrayList<>();

        int answers;
        boolean ended;

        Source(boolean sameHost) {
            this.offset = new ClockOffset(sameHost);
        }
    }

    final CallTotals totals = new CallTotals();
    final Stragglers stragglers = new Stragglers();
    boolean hasSlices;
    private final MarkTotals marks = new MarkTotals();
    private final TraceExchange exchange;
    private final long session;
    private final CallMatcher matcher;
    private final Map<Integer, Source> sources = new HashMap<>();

    TraceCollector(TraceExchange exchange, long session, CallMatcher.@Nullable Sink file) {
        this.exchange = exchange;
        this.session = session;
        this.matcher = new CallMatcher(
                file == null ? List.of(totals, stragglers, marks) : List.of(totals, stragglers, marks, file));
        var _ = exchange.inbox(session);
    }

    /** Returns how many calls each rank of a job holds. */
    static int capacityFor(int ranks) {
        return Math.clamp(CALLS_HELD / ranks, 2048, 1 << 16);
    }

    /** Polls some members, and takes their answers until a deadline or until a condition holds. */
    void collect(Collection<Integer> members, Deadline deadline, BooleanSupplier stop) {
        for (int member : open(members)) {
            int limit = sourceOf(member).answers < CLOCK_POLLS ? 0 : Math.max(16, CALLS_PER_POLL / members.size());
            exchange.poll(member, session, capacityFor(members.size()), limit);
        }
        takeAnswers(deadline, stop);
        matcher.releaseOlderThan(System.nanoTime() - MATCH_NANOS);
    }

    /**
     * Fetches all that is left.
     *
     * @param patience how long the other members get to end their sessions by themselves
     */
    void finish(Collection<Integer> members, Duration patience) {
        int self = exchange.table().self();
        exchange.poll(self, session, 0, TraceExchange.EVERYTHING);
        open(members).stream().filter(member -> member != self).forEach(exchange::watch);
        takeAnswers(Deadline.after(patience), () -> open(members).isEmpty());
        open(members).forEach(member -> exchange.poll(member, session, 0, TraceExchange.EVERYTHING));
        takeAnswers(Deadline.after(Duration.ofSeconds(1)), () -> open(members).isEmpty());
        exchange.closeInbox(session);
        matcher.releaseOlderThan(System.nanoTime());
    }

    private List<Integer> open(Collection<Integer> members) {
        return members.stream()
                .filter(member -> !exchange.isGone(member) && !sourceOf(member).ended)
                .toList();
    }

    private Source sourceOf(int member) {
        MemberTable table = exchange.table();
        return sources.computeIfAbsent(member, _ -> new Source(table.get(member).sharesHostWith(table.own())));
    }

    /** Takes the answers that have arrived, and further ones until a deadline or until a condition holds. */
    private void takeAnswers(Deadline deadline, BooleanSupplier stop) {
        BlockingQueue<TraceExchange.Arrival> inbox = exchange.inbox(session);
        try {
            // A member's last answer arrives before it is seen to be gone, so the queue is looked at after the
            // condition.
            while (!((stop.getAsBoolean() || deadline.hasPassed()) && inbox.isEmpty())) {
                TraceExchange.Arrival arrival = inbox.poll(50, TimeUnit.MILLISECONDS);
                if (arrival != null) {
                    take(arrival);
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void take(TraceExchange.Arrival arrival) throws IOException {
        ControlMessage.TraceBatch batch = arrival.batch();
        Source source = sourceOf(arrival.member());
        source.offset.answered(batch.sentAt(), arrival.at());
        if (batch.polledAt() != 0) {
            source.offset.asked(batch.polledAt(), batch.arrivedAt());
        }
        source.ended |= batch.last();
        if (++source.answers < CLOCK_POLLS && !source.ended) {
            // A few quick round trips settle the offset before the first slices need it.
            exchange.poll(arrival.member(), session, capacityFor(1), 0);
        }
        Member member = exchange.table().get(arrival.member());
        long offset = source.offset.nanos();
        for (TracedCall call : new WireReader(ByteBuffer.wrap(batch.calls().bytes())).getList(TracedCall::readFrom)) {
            hasSlices = true;
            int track = call.isMark() ? MARK_TRACK : trackFor(call, source.trackEnds);
            matcher.add(new Slice(member, call, call.start() - offset, track), arrival.at());
        }
    }

    /** Returns the first track that is free, as async calls may overlap. */
    private static int trackFor(TracedCall call, List<Long> ends) {
        int track = 0;
        while (track < ends.size() && track < MAX_TRACKS - 1 && ends.get(track) - call.start() > 0) {
            track++;
        }
        if (track == ends.size()) {
            ends.add(call.end());
        }
        ends.set(track, call.end());
        return track;
    }

    /** Returns the totals and the stragglers, to follow a heading. */
    String summary() {
        return totals.isEmpty()
                ? " no call has ended" + marks.text()
                : totals.text() + marks.text() + "\n" + stragglers.text();
    }
}
