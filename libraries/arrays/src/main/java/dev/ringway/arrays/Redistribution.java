package dev.ringway.arrays;

import dev.ringway.arrays.internal.compute.Region;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/**
 * Plans how each rank gets some boxes of an array, wherever they lie. A plan follows from the layout alone, so making
 * one communicates nothing. Redistributing, transposing, reshaping, halos and the panels of tiled products are all such
 * plans.
 */
final class Redistribution {
    /** A box of the array that a rank wants, and the region of that rank's own memory where it belongs. */
    record Selection(Box box, Region place) {
        /** Returns a box that belongs inside a larger one, which is stored on its own. */
        static Selection inside(Box box, Box stored) {
            return new Selection(box, box.regionIn(stored));
        }

        Region placeOf(Box piece) {
            return place.part(piece.relativeTo(box).starts(), piece.extents());
        }
    }

    private final Layout layout;
    private final Exchange.Traffic traffic;

    /** For each rank, the regions of this rank's block that it wants. */
    private final List<List<Region>> held = new ArrayList<>();

    /** For each rank, the places of what this rank wants of its block. */
    private final List<List<Region>> places = new ArrayList<>();

    /** Plans for the selections that each rank wants. */
    Redistribution(Layout layout, IntFunction<List<Selection>> wanted) {
        this.layout = layout;
        int self = layout.workspace().rank();
        Box own = layout.ownBlock();
        List<Selection> mine = wanted.apply(self);
        boolean communicates = false;
        for (int rank = 0; rank < layout.workspace().size(); rank++) {
            // Every rank of a replicated array serves itself.
            boolean isPeer = !layout.isReplicated() || rank == self;
            Box block = layout.block(rank);
            List<Selection> theirs = isPeer ? wanted.apply(rank) : List.of();
            communicates |= theirs.stream()
                    .anyMatch(selection -> selection.box.intersect(block).count() < selection.box.count());
            held.add(theirs.stream()
                    .map(selection -> selection.box.intersect(own))
                    .filter(piece -> piece.count() > 0)
                    .map(piece -> piece.regionIn(own))
                    .toList());
            places.add(mine.stream()
                    .filter(selection ->
                            isPeer && selection.box.intersect(block).count() > 0)
                    .map(selection -> selection.placeOf(selection.box.intersect(block)))
                    .toList());
        }
        this.traffic = communicates ? Exchange.Traffic.ALL_TO_ALL : Exchange.Traffic.NONE;
    }

    /** Plans a move between two layouts of one array. */
    static Exchange between(Layout source, Layout target) {
        if (!source.replicated().equals(target.replicated())) {
            throw LayoutMismatch.of("redistributing keeps the type, shape and workspace", "from", source, "to", target);
        }
        Redistribution plan =
                new Redistribution(source, rank -> List.of(Selection.inside(target.block(rank), target.block(rank))));
        return target.isReplicated() && plan.traffic != Exchange.Traffic.NONE
                ? new Exchange(source, plan.held, plan.places, Exchange.Traffic.ALL_GATHER, false)
                : plan.gather();
    }

    /**
     * Returns the selections that fill a box, which may reach outside a shape. What lies outside is left out or, on a
     * periodic axis, taken from the other end.
     */
    static List<Selection> selectionsOf(Box wanted, long[] shape, boolean[] periodic) {
        List<Selection> selections = List.of(Selection.inside(wanted, wanted));
        for (int axis = 0; axis < shape.length; axis++) {
            List<Selection> split = new ArrayList<>();
            long extent = shape[axis];
            boolean wraps = periodic[axis] && extent > 0;
            long firstLap = wraps ? Math.floorDiv(wanted.start(axis), extent) : 0;
            long lastLap = wraps ? Math.floorDiv(wanted.end(axis) - 1, extent) : 0;
            for (Selection selection : selections) {
                for (long lap = firstLap; lap <= lastLap; lap++) {
                    Box piece = selection.box.intersect(selection.box.with(axis, lap * extent, (lap + 1) * extent));
                    if (piece.count() > 0) {
                        split.add(new Selection(piece.moved(axis, -lap * extent), selection.placeOf(piece)));
                    }
                }
            }
            selections = split;
        }
        return selections;
    }

    /**
     * Returns the selections that hold the elements of a shape from one row-major index up to another, in that order.
     */
    static List<Selection> selectionsOf(long[] shape, long first, long end) {
        List<Selection> selections = new ArrayList<>();
        Box whole = Box.of(shape);
        for (long next = first; next < end; next += selections.getLast().box.count()) {
            // The largest box that starts here spans whole axes from some axis on, and part of the one before.
            int axis = 0;
            while (axis < shape.length && (next % whole.stride(axis) != 0 || next + whole.stride(axis) > end)) {
                axis++;
            }
            Box box = whole;
            for (int earlier = 0; earlier <= axis && earlier < shape.length; earlier++) {
                long index = next / whole.stride(earlier) % shape[earlier];
                long count = earlier < axis ? 1 : Math.min(shape[axis] - index, (end - next) / whole.stride(axis));
                box = box.with(earlier, index, index + count);
            }
            selections.add(new Selection(box, Region.packed(next - first, box.extents())));
        }
        return selections;
    }

    /** Returns the exchange that fills each rank's selections from the array. */
    Exchange gather() {
        return new Exchange(layout, held, places, traffic, false);
    }

    /**
     * Returns the exchange that writes each rank's selections to a scattered array.
     *
     * @param adding whether they are added to it, which makes this the adjoint of {@link #gather}
     */
    Exchange scatter(boolean adding) {
        return new Exchange(layout, places, held, traffic, adding);
    }
}
