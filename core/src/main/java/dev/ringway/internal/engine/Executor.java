package dev.ringway.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.call.GroupCall;
import dev.ringway.internal.engine.plan.Span;
import dev.ringway.internal.engine.plan.Step;
import dev.ringway.internal.kernel.Reducer;
import dev.ringway.internal.memory.HostBuffer;
import dev.ringway.internal.spi.Lane;
import dev.ringway.internal.transport.Lanes;
import dev.ringway.spi.Work;
import java.util.List;
import java.util.stream.Stream;

/**
 * Runs a {@link Schedule} on the buffers of a call, one tile after another, without ever waiting. It serves one
 * collective at a time and is reused for the next. Owned by the driving thread.
 *
 * <p>Every frame is stamped with the call's signature plus the length of its message. The receiver compares the stamp
 * before it uses a byte.
 */
public final class Executor implements Work {
    private final int rank;
    private final Lanes lanes;
    private final Scratch scratch;
    private final TileArithmetic arithmetic;
    private final Reducer reducer;

    private GroupCall call = new GroupCall();
    private Schedule schedule = new Schedule();
    private int round;
    private int unfinishedSteps;
    private boolean usesSingleCopy;

    /**
     * The one step that the round still waits for, if it is a receive that has found nothing to read. Otherwise this is
     * -1.
     */
    private int blockedStep = -1;

    Executor(int rank, Lanes lanes, Scratch scratch, TileArithmetic arithmetic, Reducer reducer) {
        this.rank = rank;
        this.lanes = lanes;
        this.scratch = scratch;
        this.arithmetic = arithmetic;
        this.reducer = reducer;
    }

    /** Starts a collective with a schedule that was prepared for its shape. */
    @SuppressWarnings("ReferenceEquality") // As in GroupCall, comparing a reference is cheaper than storing it.
    public Work start(GroupCall started, Schedule prepared) {
        if (call != started) {
            call = started;
        }
        if (schedule != prepared) {
            schedule = prepared;
        }
        if (!prepared.onFirstTile) {
            prepared.moveToFirstTile();
        }
        usesSingleCopy = prepared.trial != null && prepared.trial.begin();
        beginTile();
        return this;
    }

    private void beginTile() {
        if (schedule.hasArithmetic) {
            arithmetic.beforeTile(call, schedule);
        }
        round = -1;
        unfinishedSteps = 0;
        blockedStep = -1;
    }

    /**
     * {@inheritDoc}
     *
     * <p>Most calls of this method only poll one lane. They are kept out of the rest, which the JIT compiler would
     * otherwise take for hot before it has seen a whole call, and so compile several times.
     */
    @Override
    public Progress advance() {
        if (blockedStep >= 0
                && !requireNonNull(schedule.rounds[round][blockedStep].lane).poll()) {
            return Progress.STALLED;
        }
        blockedStep = -1;
        return move();
    }

    private Progress move() {
        Cursor[][] rounds = schedule.rounds;
        boolean moved = unfinishedSteps > 0 && continueRound(rounds[round]);
        while (unfinishedSteps == 0 && round + 1 < rounds.length) {
            beginRound(rounds[++round]);
            moved = true;
        }
        if (unfinishedSteps > 0) {
            blockedStep = unfinishedSteps == 1 ? findOpenReceive(rounds[round]) : -1;
            return moved ? Progress.MOVED : Progress.STALLED;
        }
        if (schedule.hasArithmetic) {
            arithmetic.afterTile(call, schedule);
        }
        if (schedule.onLastTile) {
            if (schedule.trial != null) {
                schedule.trial.end();
            }
            return Progress.DONE;
        }
        schedule.moveToNextTile();
        beginTile();
        return Progress.MOVED;
    }

    private static int findOpenReceive(Cursor[] cursors) {
        int last = cursors.length - 1;
        while (cursors[last].finished) {
            last--;
        }
        return cursors[last].lane != null && cursors[last].kind != Step.Kind.SEND ? last : -1;
    }

    private void beginRound(Cursor[] cursors) {
        unfinishedSteps = cursors.length;
        for (Cursor cursor : cursors) {
            cursor.run = 0;
            cursor.doneBytes = 0;
            cursor.allSent = false;
            cursor.finished = false;
        }
        for (Cursor cursor : cursors) {
            if (cursor.skipped) {
                finish(cursor);
            } else {
                step(cursor);
            }
        }
    }

    private boolean continueRound(Cursor[] cursors) {
        boolean moved = false;
        for (Cursor cursor : cursors) {
            if (!cursor.finished) {
                moved |= step(cursor);
            }
        }
        return moved;
    }

    /** Moves at most one frame, so that sends and receives take turns while their data is in cache. */
    private boolean step(Cursor cursor) {
        Lane lane = cursor.lane;
        if (lane != null) {
            return cursor.kind == Step.Kind.SEND ? send(cursor, lane) : lane.poll() && receive(cursor, lane);
        }
        if (cursor.kind == Step.Kind.COPY || cursor.kind == Step.Kind.COMBINE) {
            runLocally(cursor);
            return true;
        }
        cursor.lane = lanes.to(cursor.peer);
        return cursor.lane != null;
    }

    private boolean send(Cursor cursor, Lane lane) {
        boolean moved = false;
        if (!cursor.allSent) {
            Cursor.Run run = cursor.runs[cursor.run];
            long sent = lane.send(
                    call.signature() + cursor.totalBytes,
                    memory(cursor.source),
                    run.sourceOrigin + cursor.doneBytes,
                    run.endBytes - cursor.doneBytes,
                    cursor.copyMode == Lane.CopyMode.SINGLE_COPY && !usesSingleCopy
                            ? Lane.CopyMode.ZERO_COPY
                            : cursor.copyMode);
            if (sent == Lane.FULL) {
                return false;
            }
            cursor.allSent = moveOn(cursor, sent);
            moved = true;
        }
        if (cursor.allSent && lane.flush()) {
            finish(cursor);
            return true;
        }
        return moved;
    }

    private boolean receive(Cursor cursor, Lane lane) {
        if (lane.stamp() != call.signature() + cursor.totalBytes) {
            throw mismatch(cursor.peer, lane.stamp() - call.signature(), cursor.totalBytes);
        }
        Cursor.Run run = cursor.runs[cursor.run];
        long bytes = run.endBytes - cursor.doneBytes;
        if (cursor.follows != null && bytes > 0) {
            bytes = Math.min(bytes, cursor.follows.doneBytes - cursor.doneBytes);
            if (bytes == 0) {
                return false;
            }
        }
        if (cursor.kind == Step.Kind.RECEIVE) {
            bytes = lane.read(memory(cursor.target), run.targetOrigin + cursor.doneBytes, bytes);
        } else {
            bytes = Math.min(bytes, lane.available());
            if (bytes > 0) {
                reduce(cursor, lane.memory(), lane.position(), bytes);
            }
            lane.consume(bytes);
        }
        if (moveOn(cursor, bytes)) {
            finish(cursor);
        }
        return true;
    }

    private void runLocally(Cursor cursor) {
        HostBuffer source = memory(cursor.source);
        while (cursor.doneBytes < cursor.totalBytes) {
            Cursor.Run run = cursor.runs[cursor.run];
            long from = run.sourceOrigin + cursor.doneBytes;
            long bytes = run.endBytes - cursor.doneBytes;
            if (cursor.kind == Step.Kind.COPY) {
                source.copyTo(from, memory(cursor.target), run.targetOrigin + cursor.doneBytes, bytes);
            } else {
                reduce(cursor, source, from, bytes);
            }
            moveOn(cursor, bytes);
        }
        finish(cursor);
    }

    private void reduce(Cursor cursor, HostBuffer other, long otherAt, long bytes) {
        Cursor.Run run = cursor.runs[cursor.run];
        reducer.reduce(
                schedule.workingType,
                requireNonNull(call.op()),
                memory(cursor.target),
                run.targetOrigin + cursor.doneBytes,
                memory(cursor.own),
                run.ownOrigin + cursor.doneBytes,
                other,
                otherAt,
                bytes,
                cursor.otherFirst);
    }

    /** Binds a place of the plan to the memory of the current call. */
    private HostBuffer memory(Span.Place place) {
        if (place == Span.Place.SCRATCH) {
            return scratch.buffer;
        }
        if (place == Span.Place.IN) {
            return schedule.tile.in.staged ? arithmetic.stagedInput.buffer : (HostBuffer) requireNonNull(call.in());
        }
        return schedule.tile.out.staged ? arithmetic.stagedOutput.buffer : (HostBuffer) requireNonNull(call.out());
    }

    /** Counts some bytes of the current run as done, and returns whether they were the last of the step. */
    private static boolean moveOn(Cursor cursor, long bytes) {
        cursor.doneBytes += bytes;
        if (cursor.doneBytes == cursor.totalBytes) {
            return true;
        }
        if (cursor.doneBytes == cursor.runs[cursor.run].endBytes) {
            cursor.run++;
        }
        return false;
    }

    private void finish(Cursor cursor) {
        cursor.finished = true;
        unfinishedSteps--;
    }

    private CollectiveException mismatch(int peer, long sentBytes, long expectedBytes) {
        int size = call.type().byteSize();
        // Another signature leaves a random difference. A small one means the same call, with blocks that do not fit.
        String what = sentBytes >>> 48 == 0
                ? "in " + call.operation().methodName() + ", rank " + peer + " sends " + sentBytes / size
                        + " elements to rank " + rank + ", which expects " + expectedBytes / size
                : "rank " + rank + " is in " + call + ", and rank " + peer + " in another call";
        return new CollectiveException(Reason.MISMATCH, List.of(rank, peer), what, null);
    }

    @Override
    public List<Integer> awaited() {
        return unfinishedSteps == 0
                ? List.of()
                : Stream.of(schedule.rounds[round])
                        .filter(cursor -> !cursor.finished)
                        .map(cursor -> cursor.peer)
                        .distinct()
                        .toList();
    }
}
