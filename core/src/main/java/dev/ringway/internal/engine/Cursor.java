package dev.ringway.internal.engine;

import dev.ringway.internal.plan.Span;
import dev.ringway.internal.plan.Step;

/**
 * How far one step has got. It walks the step's operands together, in <i>runs</i> of blocks that are contiguous in all of
 * them. Owned by whoever drives the group.
 */
final class Cursor {
    long totalBytes;
    long doneBytes;
    long runBytes;
    long sourceAt;
    long ownAt;
    long targetAt;

    /** Whether the last byte, or the empty frame of an empty step, has been handled. */
    boolean exhausted;

    boolean finished;

    private int nextBlock;

    void open(Step step, Tile tile) {
        Span lead = leadOf(step);
        totalBytes = 0;
        for (int k = 0; k < lead.count(); k++) {
            totalBytes += tile.bytes(lead, k);
        }
        doneBytes = 0;
        runBytes = 0;
        sourceAt = 0;
        nextBlock = 0;
        exhausted = false;
        finished = false;
        if (totalBytes > 0) {
            openRun(step, tile);
        }
    }

    /** Moves past some first bytes of the run. */
    void advance(Step step, Tile tile, long bytes) {
        doneBytes += bytes;
        runBytes -= bytes;
        sourceAt += bytes;
        ownAt += bytes;
        targetAt += bytes;
        exhausted = doneBytes == totalBytes;
        if (runBytes == 0 && !exhausted) {
            openRun(step, tile);
        }
    }

    private void openRun(Step step, Tile tile) {
        Span lead = leadOf(step);
        runBytes = lead.count() == 1 ? totalBytes : tile.bytes(lead, nextBlock);
        while (runBytes == 0) {
            runBytes = tile.bytes(lead, ++nextBlock);
        }
        sourceAt = startOf(step.source(), tile);
        ownAt = startOf(step.own(), tile);
        targetAt = startOf(step.target(), tile);
        while (++nextBlock < lead.count()
                && continues(step.source(), sourceAt, tile)
                && continues(step.own(), ownAt, tile)
                && continues(step.target(), targetAt, tile)) {
            runBytes += tile.bytes(lead, nextBlock);
        }
    }

    private long startOf(Span span, Tile tile) {
        return span.count() == 0 ? 0 : tile.offset(span, nextBlock);
    }

    private boolean continues(Span span, long runAt, Tile tile) {
        return span.count() == 0 || tile.offset(span, nextBlock) == runAt + runBytes;
    }

    private static Span leadOf(Step step) {
        return step.receives() ? step.target() : step.source();
    }
}
