package dev.ringway.internal.call;

import static java.util.Objects.requireNonNull;

import dev.ringway.internal.health.CallLog;
import java.lang.invoke.VarHandle;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a {@link FlightRecorder} while its rank works, and puts what it finds in words. Any thread may use it. */
public final class CallHistory implements CallLog {
    private static final int RECENT_CALLS = 8;

    /** The classes whose stack frames are not the program's own. */
    private static final String LIBRARY_CLASSES =
            "(java|jdk|sun|dev\\.ringway\\.(internal|gpu|torch))\\..*|dev\\.ringway\\.(Group|(Async)?Collectives)";

    private final FlightRecorder recorder;
    private final FlightRecorder.Ring collectives;
    private final FlightRecorder.Ring messages;

    public CallHistory(FlightRecorder recorder) {
        this.recorder = recorder;
        this.collectives = recorder.collectives;
        this.messages = recorder.messages;
    }

    @Override
    public long started() {
        return collectives.started.getAcquire();
    }

    @Override
    public long completed() {
        return collectives.completed.getAcquire();
    }

    @Override
    public @Nullable Entry entry(long call) {
        return read(collectives, call);
    }

    private static @Nullable Entry read(FlightRecorder.Ring ring, long number) {
        if (number < 1 || number > ring.started.getAcquire()) {
            return null;
        }
        int index = (int) number & (FlightRecorder.CAPACITY - 1);
        long shape = ring.shapes[index];
        long count = ring.counts[index];
        long signature = ring.signatures[index];
        int tag = ring.tags[index];
        String detail = ring.details[index];
        Object counts = ring.blockCounts[index];
        // The copy counts only if the caller had not begun to overwrite the entry by the time that it was complete.
        VarHandle.loadLoadFence();
        return ring.started.getAcquire() - number >= FlightRecorder.CAPACITY - 1
                ? null
                : new Entry(signature, CallShape.describe(shape, count, tag, detail, counts));
    }

    @Override
    public List<String> recent() {
        return Stream.concat(recent(collectives, "call"), recent(messages, "message"))
                .toList();
    }

    private static Stream<String> recent(FlightRecorder.Ring ring, String noun) {
        long last = ring.started.getAcquire();
        return LongStream.rangeClosed(Math.max(1, last - RECENT_CALLS + 1), last)
                .mapToObj(number -> title(ring, noun, number));
    }

    /** Returns a text such as "call 41, barrier()". */
    private static String title(FlightRecorder.Ring ring, String noun, long number) {
        Entry entry = read(ring, number);
        return noun + " " + number + (entry == null ? "" : ", " + entry.description());
    }

    @Override
    public String position() {
        long completed = completed();
        String position = started() > completed
                ? "in " + title(collectives, "call", completed + 1)
                : completed == 0 ? "before call 1" : "after " + title(collectives, "call", completed);
        long lastMessage = messages.started.getAcquire();
        long open = lastMessage - messages.completed.getAcquire();
        if (open > 0) {
            position += "; " + (open == 1 ? "one message is" : open + " messages are") + " open, and the last is "
                    + title(messages, "message", lastMessage);
        }
        Thread caller = requireNonNull(recorder.lastCaller.get());
        // A thread that has only joined may have handed the group to another.
        return caller.isAlive() || started() + lastMessage > 0 ? position + sourceLineOf(caller) : position;
    }

    /** Returns where a thread is now in the program's own code. */
    private static String sourceLineOf(Thread thread) {
        if (!thread.isAlive()) {
            return "; its thread has ended";
        }
        return Stream.of(thread.getStackTrace())
                .filter(frame -> !frame.getClassName().matches(LIBRARY_CLASSES))
                .findFirst()
                .map(frame -> "; now at " + frame.getClassName() + "." + frame.getMethodName() + "("
                        + frame.getFileName() + ":" + frame.getLineNumber() + ")")
                .orElse("");
    }
}
