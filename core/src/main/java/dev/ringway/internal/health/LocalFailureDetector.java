package dev.ringway.internal.health;

import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.support.TextFormat;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The failure detector of a rank that has no control connection to any other. It can only time calls out. */
public final class LocalFailureDetector implements FailureDetector {
    private final AtomicReference<@Nullable Failure> failure = new AtomicReference<>();
    private final int rank;
    private final int size;
    private final long timeoutNanos;

    public LocalFailureDetector(int rank, int size, Duration timeout) {
        this.rank = rank;
        this.size = size;
        this.timeoutNanos = timeout.toNanos();
    }

    @Override
    public AtomicReference<@Nullable Failure> failure() {
        return failure;
    }

    @Override
    public void fail(Failure first) {
        failure.compareAndSet(null, first);
    }

    @Override
    public void suspect(Failure symptom, long call) {
        fail(symptom);
    }

    @Override
    public void stalled(Stall stall) {
        if (stall.waitedNanos() >= timeoutNanos) {
            fail(new Failure(
                    Reason.TIMEOUT,
                    IntStream.range(0, size)
                            .filter(other -> other != rank || size == 1)
                            .boxed()
                            .toList(),
                    (size == 1 ? "the only rank" : "rank " + rank) + " has waited " + TextFormat.duration(timeoutNanos)
                            + " in " + stall.description()
                            + (stall.unreceived().isEmpty() ? "" : ", and holds " + stall.unreceived())));
        }
    }
}
