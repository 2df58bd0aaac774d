package dev.ringway.internal.engine;

import dev.ringway.DataType;
import dev.ringway.internal.plan.Plan;
import dev.ringway.internal.plan.Step;
import dev.ringway.internal.transport.Lane;
import dev.ringway.spi.Call;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A plan with a cursor for each step. The cursors keep their offsets from one call to the next, as programs repeat their
 * calls, and working them out is a third of what a short one costs. Owned by whoever drives the group.
 */
final class Itinerary {
    final Plan plan;
    final Cursor[][] rounds;

    /** The longest block of a tile: a power of two that is equal on all ranks. */
    final long blockBytes;

    /** The count of the last call, if it was one tile of even blocks, and else -1. */
    private long lastCount = -1;

    private @Nullable DataType lastType;

    Itinerary(Plan plan, long blockBytes, Tile tile, boolean mayDelegate) {
        this.plan = plan;
        this.blockBytes = blockBytes;
        this.rounds = new Cursor[plan.rounds()][];
        for (int round = 0; round < rounds.length; round++) {
            Cursor[] cursors = Stream.of(plan.round(round))
                    .map(step -> new Cursor(step, tile))
                    .toArray(Cursor[]::new);
            boolean delegates = mayDelegate
                    && Stream.of(plan.round(round)).filter(Step::hasBytes).count() > 1;
            for (Cursor cursor : cursors) {
                cursor.twin = cursor.step.twin() < 0 ? null : cursors[cursor.step.twin()];
                cursor.leave =
                        cursor.twin != null ? Lane.Leave.NONE : delegates ? Lane.Leave.DELEGATE : Lane.Leave.LEND;
            }
            rounds[round] = cursors;
        }
    }

    /** Notes a new call, and returns whether its blocks lie just as those of the last did. */
    boolean repeats(Call call, boolean oneTile) {
        boolean regular = oneTile && !call.isUneven();
        if (regular && call.count() == lastCount && call.type() == lastType) {
            return true;
        }
        lastCount = regular ? call.count() : -1;
        lastType = call.type();
        return false;
    }
}
