package dev.ringway.internal.call;

import static java.util.Objects.requireNonNullElse;

import dev.ringway.Buffer;
import dev.ringway.Mark;
import dev.ringway.spi.Operation;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Times the calls of all of a job's groups on one rank, for as long as a profile or {@code ringway status} reads them.
 * With no reader it costs a call one load. Any thread may use it.
 */
public final class CallTracer {
    private static final int MAX_NAME_LENGTH = 200;

    /** Marks of this length are too few to fill a buffer, and give a trace its outline, so they are not sampled. */
    private static final long LONG_MARK_NANOS = 10_000_000;

    private static final Mark UNTRACED = () -> {};

    private final LongSupplier clock;
    private final List<TraceBuffer> buffers = new ArrayList<>();

    /** The smallest weight of any buffer, or 0 if there is none. */
    volatile int weight;

    private long lastEnd;
    private long busyNanos;
    private long messages;
    private long marks;

    public CallTracer(LongSupplier clock) {
        this.clock = clock;
    }

    /** Starts to keep calls for a reader. */
    public synchronized TraceBuffer open(int capacity) {
        if (buffers.isEmpty()) {
            lastEnd = Long.MAX_VALUE;
            busyNanos = 0;
        }
        buffers.add(new TraceBuffer(capacity));
        updateWeight();
        return buffers.getLast();
    }

    /** Removes and returns a reader's oldest calls. */
    public synchronized List<TracedCall> take(TraceBuffer buffer, int limit) {
        List<TracedCall> taken = new ArrayList<>();
        while (taken.size() < limit && !buffer.calls.isEmpty()) {
            taken.add(buffer.calls.remove());
        }
        updateWeight();
        return taken;
    }

    public synchronized void close(TraceBuffer buffer) {
        buffers.remove(buffer);
        updateWeight();
    }

    private void updateWeight() {
        int smallest = buffers.isEmpty() ? 0 : Integer.MAX_VALUE;
        for (int i = 0; i < buffers.size(); i++) {
            smallest = Math.min(smallest, buffers.get(i).weight());
        }
        if (weight != smallest) {
            weight = smallest;
        }
    }

    /** Of the collectives that no buffer takes, only the one before each run is timed, as the next needs its end. */
    private static boolean needsTiming(long number, int weight) {
        return number == 0 || TraceBuffer.isSampled(number, weight) || TraceBuffer.isSampled(number + 1, weight);
    }

    void start(GroupCall call) {
        int current = weight;
        if (current != 0 && needsTiming(call.number, current)) {
            call.traced = true;
            call.startNanos = clock.getAsLong();
            call.stalledNanos = 0;
            call.stalled = false;
            call.algorithm = null;
        }
    }

    /** Adds up the time in which a message does not move. The clock is read only when that changes. */
    void noteProgress(GroupCall call, boolean moved) {
        if (call.stalled == moved) {
            call.stalled = !moved;
            call.stalledNanos += moved ? clock.getAsLong() : -clock.getAsLong();
        }
    }

    synchronized void finish(GroupCall call, long group, int groupSize, String library) {
        call.traced = false;
        noteProgress(call, true);
        long end = clock.getAsLong();
        busyNanos += call.startNanos > lastEnd ? call.startNanos - lastEnd : 0;
        lastEnd = end;
        long sequence = call.number > 0 ? call.number : messages++;
        for (int i = 0; i < buffers.size(); i++) {
            TraceBuffer buffer = buffers.get(i);
            if (buffer.takes(sequence)) {
                buffer.calls.add(new TracedCall(
                        group,
                        groupSize,
                        call.number,
                        call.methodName(),
                        call.list == null || call.list.length == 0 ? call.type() : call.list[0].type(),
                        bytesOf(call),
                        call.algorithm == null ? library : "engine",
                        requireNonNullElse(call.algorithm, "its own"),
                        call.startNanos,
                        end,
                        busyNanos,
                        call.stalledNanos,
                        buffer.weight(),
                        !call.succeeded));
            }
        }
        busyNanos = call.number > 0 ? 0 : busyNanos;
        updateWeight();
    }

    /** Begins a mark. */
    public Mark mark(String name) {
        if (name.isEmpty() || name.length() > MAX_NAME_LENGTH) {
            throw new IllegalArgumentException("the name of a mark has 1 to " + MAX_NAME_LENGTH
                    + " characters, but this one has " + name.length());
        }
        if (weight == 0) {
            return UNTRACED;
        }
        long start = clock.getAsLong();
        return new Mark() {
            private boolean closed;

            @Override
            public void close() {
                if (!closed) {
                    closed = true;
                    finishMark(name, start);
                }
            }
        };
    }

    private synchronized void finishMark(String name, long start) {
        long end = clock.getAsLong();
        boolean isLong = end - start >= LONG_MARK_NANOS;
        for (TraceBuffer buffer : buffers) {
            if (isLong ? buffer.hasRoom() : buffer.takes(marks)) {
                buffer.calls.add(TracedCall.mark(name, start, end, isLong ? 1 : buffer.weight()));
            }
        }
        marks++;
        updateWeight();
    }

    private static long bytesOf(GroupCall call) {
        if (call.operation() == Operation.RECEIVE && call.succeeded && call.hasMatched()) {
            return call.status().count() * call.type().byteSize();
        }
        long bytes = Math.max(bytesOf(call.in), bytesOf(call.out));
        for (int i = 0; call.list != null && i < call.list.length; i++) {
            bytes += bytesOf(call.list[i]);
        }
        return bytes;
    }

    private static long bytesOf(@Nullable Buffer buffer) {
        return buffer == null ? 0 : buffer.count() * buffer.type().byteSize();
    }
}
