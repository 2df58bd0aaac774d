package dev.ringway.internal.engine;

import dev.ringway.DataType;
import dev.ringway.internal.engine.plan.Plan;
import dev.ringway.internal.engine.plan.Step;
import dev.ringway.internal.spi.Lane;
import org.jspecify.annotations.Nullable;

/**
 * A plan made concrete for one shape of call: a {@link Cursor} for each step, with its offsets in bytes. It refers to
 * no buffer, so it serves every call of that shape. {@link Engine#prepare} fills it in. Owned by the driving thread.
 */
public final class Schedule {
    final Tile tile = new Tile();
    Cursor[][] rounds = {};
    String algorithm = "";

    /** The type that the plan moves and reduces, which for narrow floats may be float32. */
    DataType workingType = DataType.INT8;

    /** Whether each tile needs the {@link TileArithmetic}. */
    boolean hasArithmetic;

    boolean onFirstTile;
    boolean onLastTile;
    /**
     * What chooses between the ring and single copies, or null if the calls are too short for those or may not use
     * them.
     */
    @Nullable
    SingleCopyTrial trial;

    private @Nullable Plan plan;

    /** Returns the name of the algorithm whose plan this is. */
    public String algorithm() {
        return algorithm;
    }

    /** Makes the cursors of a plan, unless this schedule already has them from another shape. */
    @SuppressWarnings("ReferenceEquality")
    void use(Plan chosen) {
        if (chosen == plan) {
            return;
        }
        plan = chosen;
        rounds = new Cursor[chosen.rounds()][];
        for (int round = 0; round < rounds.length; round++) {
            rounds[round] = cursorsOf(chosen.round(round));
        }
    }

    private static Cursor[] cursorsOf(Step[] steps) {
        int stepsWithBytes = 0;
        for (Step step : steps) {
            stepsWithBytes += step.hasBytes() ? 1 : 0;
        }
        // A rank that only sends does better to copy into the ring, because then both cores copy at once.
        Lane.CopyMode mode = stepsWithBytes > 1 ? Lane.CopyMode.SINGLE_COPY : Lane.CopyMode.ZERO_COPY;
        Cursor[] cursors = new Cursor[steps.length];
        for (int i = 0; i < steps.length; i++) {
            cursors[i] = new Cursor(steps[i], steps[i].twin() < 0 ? mode : Lane.CopyMode.COPY);
        }
        for (int i = 0; i < steps.length; i++) {
            cursors[i].follows = steps[i].receives() && steps[i].twin() >= 0 ? cursors[steps[i].twin()] : null;
        }
        return cursors;
    }

    void moveToFirstTile() {
        tile.moveToFirst();
        layOut();
    }

    void moveToNextTile() {
        tile.moveToNext();
        layOut();
    }

    private void layOut() {
        onFirstTile = tile.isFirst();
        onLastTile = tile.isLast();
        for (Cursor[] round : rounds) {
            for (Cursor cursor : round) {
                cursor.layOut(tile);
            }
        }
    }
}
