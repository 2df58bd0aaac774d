package dev.ringway.internal.call;

import dev.ringway.Blocks;
import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Numbers and signs each call, and keeps the most recent ones so that a stall or a mismatch can be explained. Each log
 * has one writer at a time, who takes no lock. Any thread may read, through {@link CallHistory}.
 */
public final class FlightRecorder {
    /** How many collectives are kept, and how many messages. */
    static final int CAPACITY = 64;

    private static final boolean HAS_JFR =
            ModuleLayer.boot().findModule("jdk.jfr").isPresent();

    /** A circular log of calls of one kind. Call {@code n} is at index {@code n % CAPACITY} of each array. */
    static final class Ring {
        final long[] shapes = new long[CAPACITY];
        final long[] counts = new long[CAPACITY];
        final long[] signatures = new long[CAPACITY];
        final int[] tags = new int[CAPACITY];
        final @Nullable String[] details = new String[CAPACITY];
        final @Nullable Object[] blockCounts = new Object[CAPACITY];
        final AtomicLong started = new AtomicLong();
        final AtomicLong completed = new AtomicLong();
    }

    final Ring collectives = new Ring();
    final Ring messages = new Ring();
    final AtomicReference<Thread> lastCaller = new AtomicReference<>(Thread.currentThread());
    private final int rank;

    private final CallTracer tracer;
    private final long group;
    private final int groupSize;
    private volatile String libraryName = "engine";

    /** Makes a recorder whose calls nobody traces. */
    public FlightRecorder(int rank) {
        this(rank, new CallTracer(() -> 0), 0, 0);
    }

    public FlightRecorder(int rank, CallTracer tracer, long group, int groupSize) {
        this.rank = rank;
        this.tracer = tracer;
        this.group = group;
        this.groupSize = groupSize;
    }

    /** Names the library that the group has opened, for traces. */
    public void setLibraryName(String name) {
        libraryName = name;
    }

    /** Returns a hash of a hash and a value, in which every bit depends on every bit of both. */
    public static long mix(long hash, long value) {
        long mixed = (hash + value) * 0x9E3779B97F4A7C15L;
        mixed = (mixed ^ mixed >>> 32) * 0xD6E8FEB86659FD93L;
        return mixed ^ mixed >>> 32;
    }

    /** Notes which thread has made the latest call. Any thread may call this. */
    public void noteCaller() {
        if (!Thread.currentThread().equals(lastCaller.getPlain())) {
            lastCaller.set(Thread.currentThread());
        }
    }

    /** Records a call that is about to start. A collective's caller does so, and for a message the driving thread. */
    public void record(GroupCall call) {
        long shape = call.shape();
        String detail = call.detail();
        Object counts = call.counts();
        if (call.operation().isCollective()) {
            call.number = collectives.started.getPlain() + 1;
            call.signature = mix(digest(shape, call.count, detail, counts), call.number) | 1;
        } else {
            call.number = 0;
        }
        append(ringOf(call), call, shape, detail, counts);
        call.succeeded = false;
        if (tracer.weight != 0) {
            tracer.start(call);
        }
        // Asking first keeps the event's class, and with it all of JFR, from being loaded until a recording starts.
        if (HAS_JFR && jdk.jfr.FlightRecorder.isInitialized()) {
            call.event = CallEvent.start();
        }
    }

    private static long digest(long shape, long count, @Nullable String detail, @Nullable Object counts) {
        long hash = mix(mix(0, shape), count);
        for (int i = 0; detail != null && i < detail.length(); i++) {
            hash = mix(hash, detail.charAt(i));
        }
        for (int i = 0; counts instanceof Blocks blocks && i < blocks.size(); i++) {
            hash = mix(hash, blocks.count(i));
        }
        return counts instanceof ListLayout layout ? mix(hash, layout.digest) : hash;
    }

    private static void append(
            Ring ring, GroupCall call, long shape, @Nullable String detail, @Nullable Object counts) {
        long number = ring.started.getPlain() + 1;
        int index = (int) number & (CAPACITY - 1);
        // This works like a sequence lock. A reader that sees any store below also sees that the old entry has expired.
        VarHandle.storeStoreFence();
        ring.shapes[index] = shape;
        ring.counts[index] = call.count;
        ring.signatures[index] = call.signature;
        ring.tags[index] = call.tag;
        ring.details[index] = detail;
        ring.blockCounts[index] = counts;
        ring.started.setRelease(number);
    }

    /** Notes whether a traced message has moved in a poll. Only the driving thread may call this. */
    public void noteProgress(GroupCall call, boolean moved) {
        tracer.noteProgress(call, moved);
    }

    /** Counts a call that has succeeded. Only the driving thread may call this. */
    public void completed(GroupCall call) {
        call.succeeded = true;
        AtomicLong completed = ringOf(call).completed;
        completed.setRelease(completed.getPlain() + 1);
    }

    /** Ends a call, however far it got, and releases its buffers. */
    public void finish(GroupCall call) {
        if (call.traced) {
            tracer.finish(call, group, groupSize, libraryName);
        }
        if (call.event != null) {
            call.event.finish(rank, call);
            call.event = null;
        }
        call.release();
    }

    private Ring ringOf(GroupCall call) {
        return call.number > 0 ? collectives : messages;
    }
}
