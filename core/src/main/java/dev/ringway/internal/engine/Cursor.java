package dev.ringway.internal.engine;

import dev.ringway.internal.engine.plan.Span;
import dev.ringway.internal.engine.plan.Step;
import dev.ringway.internal.spi.Lane;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One step of a plan as the {@link Executor} runs it: what it does, where its bytes lie in the current tile, and how
 * far it has got. Owned by the driving thread.
 */
final class Cursor {
    /**
     * Consecutive blocks of a step that are contiguous in all its operands, and so can be moved at once. An operand's
     * offset in its memory is its origin plus the step's {@link #doneBytes}.
     */
    static final class Run {
        long sourceOrigin;
        long ownOrigin;
        long targetOrigin;

        /** The value of {@link #doneBytes} at which the run ends. */
        long endBytes;
    }

    // What the step does.
    final Step step;
    final Step.Kind kind;
    final int peer;
    final Span.Place source;
    final Span.Place own;
    final Span.Place target;
    final boolean otherFirst;
    final Lane.CopyMode copyMode;

    /**
     * For a receive, the send of the same round that reads what it overwrites. The receive must stay behind that send.
     */
    @Nullable
    Cursor follows;

    // Where its bytes lie in the current tile.
    Run[] runs = {new Run()};
    long totalBytes;
    boolean skipped;

    // How far it has got.
    @Nullable
    Lane lane;

    int run;
    long doneBytes;
    boolean allSent;
    boolean finished;

    Cursor(Step step, Lane.CopyMode copyMode) {
        this.step = step;
        this.kind = step.kind();
        this.peer = step.peer();
        this.source = step.source().place();
        this.own = step.own().place();
        this.target = step.target().place();
        this.otherFirst = step.otherFirst();
        this.copyMode = copyMode;
    }

    /** Works out where the step's bytes lie in a tile. A step without bytes gets one empty run. */
    void layOut(Tile tile) {
        skipped =
                step.tiles() != Step.Tiles.ALL && !(step.tiles() == Step.Tiles.FIRST ? tile.isFirst() : tile.isLast());
        totalBytes = 0;
        runs[0].sourceOrigin = 0;
        runs[0].ownOrigin = 0;
        runs[0].targetOrigin = 0;
        runs[0].endBytes = 0;
        Span blocks = step.receives() ? step.target() : step.source();
        for (int k = 0, last = -1; k < blocks.count(); k++) {
            long bytes = tile.bytes(blocks, k);
            if (bytes == 0) {
                continue;
            }
            long sourceOrigin = originOf(step.source(), k, tile);
            long ownOrigin = originOf(step.own(), k, tile);
            long targetOrigin = originOf(step.target(), k, tile);
            if (last < 0
                    || runs[last].sourceOrigin != sourceOrigin
                    || runs[last].ownOrigin != ownOrigin
                    || runs[last].targetOrigin != targetOrigin) {
                Run next = runAt(++last);
                next.sourceOrigin = sourceOrigin;
                next.ownOrigin = ownOrigin;
                next.targetOrigin = targetOrigin;
            }
            totalBytes += bytes;
            runs[last].endBytes = totalBytes;
        }
    }

    private long originOf(Span span, int k, Tile tile) {
        return span.count() == 0 ? 0 : tile.offset(span, k) - totalBytes;
    }

    private Run runAt(int index) {
        if (index == runs.length) {
            runs = Arrays.copyOf(runs, 2 * index);
            for (int i = index; i < runs.length; i++) {
                runs[i] = new Run();
            }
        }
        return runs[index];
    }
}
