package dev.ringway.internal.group;

import static java.util.Objects.requireNonNull;

import dev.ringway.Blocks;
import dev.ringway.internal.backend.LastCall;
import dev.ringway.internal.control.Membership;
import dev.ringway.internal.watch.Journal;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The flight recorder. It numbers and signs each call, and keeps the last ones. The caller writes; any thread may read. */
final class Recorder implements Journal {
    private static final int RECENT = 8;

    private final CallRing collectives = new CallRing();
    private final CallRing messages = new CallRing();
    private final LastCall last = new LastCall();
    private final AtomicReference<Thread> caller = new AtomicReference<>(Thread.currentThread());

    /** Returns a hash of a hash and a value, in which every bit depends on every bit of both. */
    static long mix(long hash, long value) {
        long mixed = (hash + value) * 0x9E3779B97F4A7C15L;
        mixed = (mixed ^ mixed >>> 32) * 0xD6E8FEB86659FD93L;
        return mixed ^ mixed >>> 32;
    }

    void record(GroupCall call) {
        if (!Thread.currentThread().equals(caller.getPlain())) {
            caller.set(Thread.currentThread());
        }
        if (!call.operation.isCollective()) {
            call.number = 0;
            messages.add(call, call.shape(), null, null);
            return;
        }
        if (!last.isRepeatedBy(call) || !call.plainlySigned) {
            recordAnew(call);
            return;
        }
        sign(call);
        collectives.add(call, call.recordedShape, null, null);
    }

    private void recordAnew(GroupCall call) {
        String operator = call.operatorName();
        Blocks blocks = call.sharedBlocks();
        call.recordedShape = call.shape();
        long hash = mix(mix(0, call.recordedShape), call.count);
        for (int i = 0; operator != null && i < operator.length(); i++) {
            hash = mix(hash, operator.charAt(i));
        }
        for (int i = 0; blocks != null && i < blocks.size(); i++) {
            hash = mix(hash, blocks.count(i));
        }
        call.digest = hash;
        call.plainlySigned = operator == null && blocks == null;
        sign(call);
        collectives.add(call, call.recordedShape, operator, blocks);
    }

    private void sign(GroupCall call) {
        call.number = collectives.nextNumber();
        call.signature = mix(call.digest, call.number) | 1;
    }

    void completed(GroupCall call) {
        (call.number > 0 ? collectives : messages).end();
    }

    Membership.Calls asCalls() {
        return new Membership.Calls(
                this,
                collectives::ended,
                () -> Stream.concat(recent(collectives, "call"), recent(messages, "message"))
                        .toList());
    }

    private static Stream<String> recent(CallRing ring, String noun) {
        long last = ring.started();
        return LongStream.rangeClosed(Math.max(1, last - RECENT + 1), last)
                .mapToObj(number -> ring.title(noun, number));
    }

    @Override
    public long started() {
        return collectives.started();
    }

    @Override
    public @Nullable Entry entry(long call) {
        return collectives.entry(call);
    }

    @Override
    public String whereabouts() {
        long ended = collectives.ended();
        String place = collectives.started() > ended
                ? "in " + collectives.title("call", ended + 1)
                : ended == 0 ? "before call 1" : "after " + collectives.title("call", ended);
        long open = messages.started() - messages.ended();
        if (open > 0) {
            place += "; " + (open == 1 ? "one message is" : open + " messages are") + " open, and the last is "
                    + messages.title("message", messages.started());
        }
        return place + site(requireNonNull(caller.get()));
    }

    /** Returns where the thread that called last is now, in the program's own code. */
    private static String site(Thread thread) {
        if (!thread.isAlive()) {
            return "; its thread has ended";
        }
        return Stream.of(thread.getStackTrace())
                .filter(
                        frame -> !frame.getClassName()
                                .matches(
                                        "(java|jdk|sun|dev\\.ringway\\.(internal|gpu))\\..*|dev\\.ringway\\.(Group|(Async)?Collectives)"))
                .findFirst()
                .map(frame -> "; now at " + frame.getClassName() + "." + frame.getMethodName() + "("
                        + frame.getFileName() + ":" + frame.getLineNumber() + ")")
                .orElse("");
    }
}
