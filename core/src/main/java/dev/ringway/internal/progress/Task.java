package dev.ringway.internal.progress;

import dev.ringway.internal.call.GroupCall;
import dev.ringway.spi.Work;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a caller waits for: one call, or the receive and the send of a {@code sendReceive}. The caller fills in the
 * public fields. The {@link Driver} and the {@link CallQueue} keep the call's progress in the others.
 */
public final class Task {
    public final GroupCall call = new GroupCall();

    /** The send of a {@code sendReceive}, whose receive is {@link #call}. */
    public @Nullable GroupCall send;

    /** Starts a stream-ordered call or one on a window, in place of the group's back end. */
    public @Nullable Function<GroupCall, Work> starter;

    /** Whether its caller is about to wait for it, so that the progress thread need not be woken. */
    public boolean awaitedAtOnce;

    @Nullable
    Work work;

    @Nullable
    Work sendWork;

    boolean callRunning;
    boolean stalled;
    long stalledSinceNanos;
    long nextReportNanos;
    long progressAtLastReport;

    // The fields below are only for a task that is queued.

    /** Completes with whether it succeeded. */
    final CompletableFuture<Boolean> outcome = new CompletableFuture<>();

    /** How many threads wait for it without a limit of their own. */
    final AtomicInteger blockedThreads = new AtomicInteger();

    /**
     * Whether the program has shown that it wants the task to end, by waiting for it, polling it or asking for its
     * future.
     */
    final AtomicBoolean watched = new AtomicBoolean();

    volatile boolean cancelled;
    volatile boolean cancelRefused;

    /** Its neighbour in the {@link SubmissionQueue}. */
    @Nullable
    Task next;

    /** Whether it runs without a request. Its {@link #outcome} is then left alone, so that it can run again. */
    boolean detached;

    volatile boolean ended;

    /** Readies it to be submitted without a request. */
    public void detach() {
        detached = true;
        ended = false;
    }

    /** Returns whether a task that was detached has ended. Any thread may call this. */
    public boolean hasEnded() {
        return ended;
    }
}
