package dev.ringway.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.DataType;
import dev.ringway.ReduceOp;
import dev.ringway.internal.kernel.Reducer;
import dev.ringway.internal.memory.HostBuffer;
import dev.ringway.internal.plan.Plan;
import dev.ringway.internal.plan.Step;
import dev.ringway.internal.transport.Lane;
import dev.ringway.internal.transport.Lanes;
import dev.ringway.spi.Call;
import dev.ringway.spi.Work;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.stream.IntStream;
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
    private static final Step[] NO_STEPS = {};

    private final int rank;
    private final Lanes lanes;
    private final Tile tile;
    private final Staging staging;
    private final Reducer reducer;

    private @Nullable Call call;
    private @Nullable Plan plan;
    private long signature;
    private boolean staged;
    private int round;
    private Step[] steps = NO_STEPS;
    private Cursor[] cursors = {};
    private int unfinished;

    Executor(int rank, int size, Lanes lanes, Arena arena) {
        this.rank = rank;
        this.lanes = lanes;
        this.tile = new Tile(arena);
        this.staging = new Staging(rank, size, arena);
        this.reducer = new Reducer(arena);
    }

    void start(Call started, Planner.Choice choice) {
        staged = Staging.concerns(started);
        boolean readsStage = staged && Staging.stagesInput(started);
        DataType type = staged ? Staging.workingType(started) : started.type();
        Plan chosen = choice.plan(started.peer(), started.isUneven(), started.isInPlace() && !readsStage);
        call = started;
        plan = chosen;
        signature = started.signature();
        if (cursors.length < chosen.width()) {
            cursors = Stream.generate(Cursor::new).limit(chosen.width()).toArray(Cursor[]::new);
        }
        ReduceOp op = started.op();
        if (op != null) {
            reducer.select(type, op);
        }
        tile.first(started, chosen, type, choice.blockBytes(readsStage));
        beginTile();
    }

    private void beginTile() {
        if (staged) {
            staging.before(requireNonNull(call), tile);
        }
        round = 0;
        unfinished = 0;
    }

    @Override
    public Progress advance() {
        Plan running = requireNonNull(plan);
        boolean moved = false;
        while (unfinished > 0 || round < running.rounds()) {
            if (unfinished == 0) {
                beginRound(running.round(round++));
                moved = true;
            } else {
                moved |= continueRound();
            }
            if (unfinished > 0) {
                return moved ? Progress.MOVED : Progress.STALLED;
            }
        }
        if (staged) {
            staging.after(requireNonNull(call), tile);
        }
        if (tile.isLast()) {
            return Progress.DONE;
        }
        tile.next();
        beginTile();
        return Progress.MOVED;
    }

    /** Takes each step as far as it goes straight after opening it, so that the first send leaves at once. */
    private void beginRound(Step[] next) {
        steps = next;
        unfinished = next.length;
        for (int i = 0; i < next.length; i++) {
            Step step = next[i];
            cursors[i].open(step, tile);
            if (step.tiles() != Step.Tiles.ALL
                    && !(step.tiles() == Step.Tiles.FIRST ? tile.isFirst() : tile.isLast())) {
                finish(cursors[i]);
            } else if (step.twin() < i || step.kind() == Step.Kind.SEND) {
                take(step, cursors[i]);
            }
        }
    }

    private boolean continueRound() {
        boolean moved = false;
        for (int i = 0; i < steps.length; i++) {
            if (!cursors[i].finished) {
                moved |= take(steps[i], cursors[i]);
            }
        }
        return moved;
    }

    /** Moves one frame or piece, so that sends and receives take turns while their data is in cache. */
    private boolean take(Step step, Cursor cursor) {
        if (step.kind() == Step.Kind.COPY || step.kind() == Step.Kind.COMBINE) {
            runLocally(step, cursor);
            return true;
        }
        Lane lane = lanes.to(step.peer());
        return lane != null && (step.kind() == Step.Kind.SEND ? send(step, cursor, lane) : receive(step, cursor, lane));
    }

    private boolean send(Step step, Cursor cursor, Lane lane) {
        boolean moved = false;
        if (!cursor.exhausted) {
            long sent = lane.send(
                    signature + cursor.totalBytes,
                    tile.buffer(step.source()),
                    cursor.sourceAt,
                    cursor.runBytes,
                    step.twin() < 0);
            if (sent == Lane.FULL) {
                return false;
            }
            cursor.advance(step, tile, sent);
            moved = true;
        }
        if (cursor.exhausted && lane.flush()) {
            finish(cursor);
            return true;
        }
        return moved;
    }

    private boolean receive(Step step, Cursor cursor, Lane lane) {
        if (!lane.poll()) {
            return false;
        }
        if (lane.stamp() != signature + cursor.totalBytes) {
            throw mismatch(step.peer(), lane.stamp() - signature, cursor.totalBytes);
        }
        long bytes = Math.min(lane.available(), cursor.runBytes);
        if (step.twin() >= 0 && bytes > 0) {
            bytes = Math.min(bytes, cursors[step.twin()].doneBytes - cursor.doneBytes);
            if (bytes == 0) {
                return false;
            }
        }
        if (bytes > 0) {
            HostBuffer target = tile.buffer(step.target());
            if (step.kind() == Step.Kind.RECEIVE) {
                target.copyFrom(cursor.targetAt, lane.window(), lane.position(), bytes);
            } else {
                reducer.reduce(
                        target,
                        cursor.targetAt,
                        tile.buffer(step.own()),
                        cursor.ownAt,
                        lane.window(),
                        lane.position(),
                        bytes,
                        step.otherFirst());
            }
        }
        lane.consume(bytes);
        cursor.advance(step, tile, bytes);
        if (cursor.exhausted) {
            finish(cursor);
        }
        return true;
    }

    private void runLocally(Step step, Cursor cursor) {
        HostBuffer source = tile.buffer(step.source());
        HostBuffer target = tile.buffer(step.target());
        while (cursor.doneBytes < cursor.totalBytes) {
            if (step.kind() == Step.Kind.COPY) {
                source.copyTo(cursor.sourceAt, target, cursor.targetAt, cursor.runBytes);
            } else {
                reducer.reduce(
                        target,
                        cursor.targetAt,
                        tile.buffer(step.own()),
                        cursor.ownAt,
                        source.segment(),
                        cursor.sourceAt,
                        cursor.runBytes,
                        step.otherFirst());
            }
            cursor.advance(step, tile, cursor.runBytes);
        }
        finish(cursor);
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
        return IntStream.range(0, steps.length)
                .filter(i -> !cursors[i].finished)
                .mapToObj(i -> steps[i].peer())
                .distinct()
                .toList();
    }
}
