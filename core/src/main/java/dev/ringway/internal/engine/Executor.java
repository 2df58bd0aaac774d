package dev.ringway.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.ReduceOp;
import dev.ringway.internal.backend.InnerCall;
import dev.ringway.internal.backend.LastCall;
import dev.ringway.internal.kernel.Reducer;
import dev.ringway.internal.memory.HostBuffer;
import dev.ringway.internal.plan.Step;
import dev.ringway.internal.transport.Lane;
import dev.ringway.internal.transport.Lanes;
import dev.ringway.spi.Call;
import dev.ringway.spi.Work;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs a plan, one tile after another, without ever waiting. It serves one collective at a time and is reused for the
 * next. Owned by whoever drives the group.
 *
 * <p>Every frame is stamped with the call's signature plus the length of its message, and the stamp is compared before a
 * byte of it is used.
 */
final class Executor implements Work {
    private final int rank;
    private final Lanes lanes;
    private final Tile tile;
    private final Planner planner;
    private final Staging staging;
    private final Reducer reducer;
    private final LastCall last = new LastCall();

    private @Nullable Call call;
    private Cursor[][] rounds = {};
    private long signature;
    private boolean staged;
    private boolean repeats;
    private int round;
    private int unfinished;

    Executor(int rank, Engine.Options options, Lanes lanes, Arena arena) {
        this.rank = rank;
        this.lanes = lanes;
        this.tile = new Tile(arena);
        this.staging = new Staging(rank, options.chooser().costs().topology().size(), arena);
        this.planner = new Planner(rank, options, tile, staging);
        this.reducer = new Reducer(arena);
    }

    void start(InnerCall started) {
        signature = started.signature();
        if (last.isRepeatedBy(started) && tile.isFirst()) {
            repeats = true;
        } else {
            prepare(started);
        }
        beginTile();
    }

    private void prepare(Call started) {
        Planner.Choice choice = planner.choose(started);
        Itinerary itinerary = choice.itinerary();
        // Storing a reference costs a garbage collector's barrier, and these seldom change.
        if (!started.equals(call) || rounds != itinerary.rounds) {
            call = started;
            rounds = itinerary.rounds;
        }
        staged = choice.staged;
        ReduceOp op = started.op();
        if (op != null) {
            reducer.select(choice.workingType, op);
        }
        tile.first(started, itinerary.plan, choice.workingType, itinerary.blockBytes);
        repeats = itinerary.repeats(started, tile.isLast());
    }

    private void beginTile() {
        if (staged) {
            staging.before(requireNonNull(call), tile);
        }
        round = -1;
        unfinished = 0;
    }

    @Override
    public Progress advance() {
        boolean moved = unfinished > 0 && continueRound(rounds[round]);
        while (unfinished == 0 && round + 1 < rounds.length) {
            beginRound(rounds[++round]);
            moved = true;
        }
        if (unfinished > 0) {
            return moved ? Progress.MOVED : Progress.STALLED;
        }
        if (staged) {
            staging.after(requireNonNull(call), tile);
        }
        if (tile.isLast()) {
            if (!last.mayRepeat()) {
                tile.release();
            }
            return Progress.DONE;
        }
        tile.next();
        beginTile();
        return Progress.MOVED;
    }

    /** Takes each step as far as it goes straight after opening it, so that the first send leaves at once. */
    private void beginRound(Cursor[] cursors) {
        unfinished = cursors.length;
        for (int i = 0; i < cursors.length; i++) {
            Cursor cursor = cursors[i];
            cursor.rewind(repeats);
            if (cursor.tiles != Step.Tiles.ALL
                    && !(cursor.tiles == Step.Tiles.FIRST ? tile.isFirst() : tile.isLast())) {
                finish(cursor);
            } else if (cursor.kind == Step.Kind.SEND || cursor.step.twin() < i) {
                take(cursor);
            }
        }
    }

    private boolean continueRound(Cursor[] cursors) {
        boolean moved = false;
        for (Cursor cursor : cursors) {
            if (!cursor.finished) {
                moved |= take(cursor);
            }
        }
        return moved;
    }

    /** Moves one frame or piece, so that sends and receives take turns while their data is in cache. */
    private boolean take(Cursor cursor) {
        Lane lane = cursor.lane;
        if (lane != null) {
            return cursor.kind == Step.Kind.SEND ? send(cursor, lane) : lane.poll() && receive(cursor, lane);
        }
        if (cursor.kind == Step.Kind.COPY || cursor.kind == Step.Kind.COMBINE) {
            runLocally(cursor);
            return true;
        }
        cursor.lane = lanes.to(cursor.step.peer());
        return cursor.lane != null;
    }

    private boolean send(Cursor cursor, Lane lane) {
        boolean moved = false;
        if (!cursor.handedOver) {
            long sent = lane.send(
                    signature + cursor.totalBytes,
                    cursor.source.memory(),
                    cursor.sourceAt(),
                    cursor.runBytes(),
                    cursor.leave);
            if (sent == Lane.FULL) {
                return false;
            }
            cursor.handedOver = cursor.advance(sent);
            moved = true;
        }
        if (cursor.handedOver && lane.flush()) {
            finish(cursor);
            return true;
        }
        return moved;
    }

    private boolean receive(Cursor cursor, Lane lane) {
        if (lane.stamp() != signature + cursor.totalBytes) {
            throw mismatch(cursor.step.peer(), lane.stamp() - signature, cursor.totalBytes);
        }
        long bytes = cursor.runBytes();
        if (cursor.twin != null && bytes > 0) {
            bytes = Math.min(bytes, cursor.twin.doneBytes - cursor.doneBytes);
            if (bytes == 0) {
                return false;
            }
        }
        if (cursor.kind == Step.Kind.RECEIVE) {
            bytes = lane.read(cursor.target.memory(), cursor.targetAt(), bytes);
        } else {
            bytes = Math.min(bytes, lane.available());
            if (bytes > 0) {
                reduce(cursor, lane.window(), lane.position(), bytes);
            }
            lane.consume(bytes);
        }
        if (cursor.advance(bytes)) {
            finish(cursor);
        }
        return true;
    }

    private void runLocally(Cursor cursor) {
        HostBuffer source = cursor.source.memory();
        for (boolean done = cursor.totalBytes == 0; !done; done = cursor.advance(cursor.runBytes())) {
            if (cursor.kind == Step.Kind.COPY) {
                source.copyTo(cursor.sourceAt(), cursor.target.memory(), cursor.targetAt(), cursor.runBytes());
            } else {
                reduce(cursor, source.segment(), cursor.sourceAt(), cursor.runBytes());
            }
        }
        finish(cursor);
    }

    private void reduce(Cursor cursor, MemorySegment other, long otherAt, long bytes) {
        reducer.reduce(
                cursor.target.memory(),
                cursor.targetAt(),
                cursor.own.memory(),
                cursor.ownAt(),
                other,
                otherAt,
                bytes,
                cursor.step.otherFirst());
    }

    private void finish(Cursor cursor) {
        cursor.finished = true;
        unfinished--;
    }

    private CollectiveException mismatch(int peer, long sentBytes, long expectedBytes) {
        Call mine = requireNonNull(call);
        int size = mine.type().byteSize();
        // Another signature leaves a random difference. A small one means the same call, with blocks that do not fit.
        String what = sentBytes >>> 48 == 0
                ? "in " + mine.operation().methodName() + ", rank " + peer + " sends " + sentBytes / size
                        + " elements to rank " + rank + ", which expects " + expectedBytes / size
                : "rank " + rank + " is in " + mine + ", and rank " + peer + " in another call";
        return new CollectiveException(Reason.MISMATCH, List.of(rank, peer), what, null);
    }

    @Override
    public List<Integer> awaited() {
        return unfinished == 0
                ? List.of()
                : Stream.of(rounds[round])
                        .filter(cursor -> !cursor.finished)
                        .map(cursor -> cursor.step.peer())
                        .distinct()
                        .toList();
    }
}
