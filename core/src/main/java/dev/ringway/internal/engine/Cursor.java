package dev.ringway.internal.engine;

import dev.ringway.internal.plan.Span;
import dev.ringway.internal.plan.Step;
import dev.ringway.internal.transport.Lane;
import org.jspecify.annotations.Nullable;

/**
 * One step of a plan, and how far it has got. It walks the step's operands together, in <i>runs</i> of blocks that are
 * contiguous in all of them. Owned by whoever drives the group.
 */
final class Cursor {
    final Step step;
    final Step.Kind kind;
    final Step.Tiles tiles;
    final Tile.Side source;
    final Tile.Side own;
    final Tile.Side target;

    /** The send that reads what this receive overwrites, or the reverse. */
    @Nullable
    Cursor twin;

    Lane.Leave leave = Lane.Leave.NONE;

    @Nullable
    Lane lane;

    long totalBytes;
    long doneBytes;

    /** Whether the last byte, or the empty frame of an empty step, has been handed to the lane. */
    boolean handedOver;

    boolean finished;

    private final Tile tile;
    private final Span lead;

    // Within the present run, an operand's offset is its origin plus the bytes done.
    private long sourceOrigin;
    private long ownOrigin;
    private long targetOrigin;
    private long runEnd;
    private boolean hasOneRun;
    private int nextBlock;

    Cursor(Step step, Tile tile) {
        this.step = step;
        this.kind = step.kind();
        this.tiles = step.tiles();
        this.tile = tile;
        this.lead = step.receives() ? step.target() : step.source();
        this.source = tile.memoryOf(step.source());
        this.own = tile.memoryOf(step.own());
        this.target = tile.memoryOf(step.target());
    }

    /**
     * Moves to the start of the step.
     *
     * @param asBefore whether the tile's blocks lie where they did when this was last called
     */
    void rewind(boolean asBefore) {
        doneBytes = 0;
        handedOver = false;
        finished = false;
        if (!(asBefore && hasOneRun)) {
            measure();
        }
    }

    private void measure() {
        totalBytes = 0;
        for (int k = 0; k < lead.count(); k++) {
            totalBytes += tile.bytes(lead, k);
        }
        runEnd = 0;
        sourceOrigin = 0;
        nextBlock = 0;
        if (totalBytes > 0) {
            openRun();
        }
        hasOneRun = runEnd == totalBytes;
    }

    long runBytes() {
        return runEnd - doneBytes;
    }

    long sourceAt() {
        return sourceOrigin + doneBytes;
    }

    long ownAt() {
        return ownOrigin + doneBytes;
    }

    long targetAt() {
        return targetOrigin + doneBytes;
    }

    /** Moves past some first bytes of the run, and returns whether they were the step's last. */
    boolean advance(long bytes) {
        doneBytes += bytes;
        if (doneBytes == totalBytes) {
            return true;
        }
        if (doneBytes == runEnd) {
            openRun();
        }
        return false;
    }

    private void openRun() {
        while (tile.bytes(lead, nextBlock) == 0) {
            nextBlock++;
        }
        sourceOrigin = originOf(step.source());
        ownOrigin = originOf(step.own());
        targetOrigin = originOf(step.target());
        do {
            runEnd += tile.bytes(lead, nextBlock++);
        } while (nextBlock < lead.count()
                && continues(step.source(), sourceOrigin)
                && continues(step.own(), ownOrigin)
                && continues(step.target(), targetOrigin));
    }

    private long originOf(Span span) {
        return span.count() == 0 ? 0 : tile.offset(span, nextBlock) - runEnd;
    }

    private boolean continues(Span span, long origin) {
        return span.count() == 0 || originOf(span) == origin;
    }
}
