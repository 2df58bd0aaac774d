package dev.ringway.internal.progress;

import dev.ringway.internal.call.GroupCall;
import dev.ringway.spi.Work;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a caller waits for: one call, or the receive and the send of a {@code sendReceive}. The caller fills in the
 * public fields. The {@link Driver} keeps the call's progress in the others.
 */
public final class Task {
    public final GroupCall call = new GroupCall();

    /** The send of a {@code sendReceive}, whose receive is {@link #call}. */
    public @Nullable GroupCall send;

    /** Starts a stream-ordered call, in place of the group's back end. */
    public @Nullable Function<GroupCall, Work> starter;

    @Nullable
    Work work;

    @Nullable
    Work sendWork;

    boolean callRunning;

    boolean stalled;
    long stalledSinceNanos;
    long nextReportNanos;
}
