package dev.ringway.arrays.internal.compute;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A copy between two regions of equal extents, as nested loops. The innermost loop has the target's shortest stride,
 * and loops that continue each other are merged. If the source's shortest stride is in another loop, as in a
 * transposition, that one comes next. There are at least two loops. Immutable.
 */
public final class StridedCopy {
    /** A loop, with its strides in elements. */
    public record Loop(long count, long toStride, long fromStride) {}

    private final long toOffset;
    private final long fromOffset;
    private final boolean adding;
    private final List<Loop> loops = new ArrayList<>();

    /** Plans a copy that overwrites its target or adds to it. */
    public StridedCopy(Region to, Region from, boolean adding) {
        this.toOffset = to.offset;
        this.fromOffset = from.offset;
        this.adding = adding;
        IntStream.range(0, to.extents.length)
                .mapToObj(axis -> new Loop(to.extents[axis], to.strides[axis], from.strides[axis]))
                .filter(loop -> loop.count != 1)
                .sorted(Comparator.comparingLong(Loop::toStride))
                .forEach(this::addOuter);
        while (loops.size() < 2) {
            loops.add(new Loop(1, 1, 1));
        }
        Loop nearest = loops.stream()
                .skip(1)
                .min(Comparator.comparingLong(Loop::fromStride))
                .orElseThrow();
        if (nearest.fromStride < loops.getFirst().fromStride) {
            loops.remove(nearest);
            loops.add(1, nearest);
        }
    }

    private void addOuter(Loop loop) {
        Loop inner = loops.isEmpty() ? null : loops.getLast();
        if (inner != null
                && loop.toStride == inner.count * inner.toStride
                && loop.fromStride == inner.count * inner.fromStride) {
            loops.set(loops.size() - 1, new Loop(loop.count * inner.count, inner.toStride, inner.fromStride));
        } else {
            loops.add(loop);
        }
    }

    public long toOffset() {
        return toOffset;
    }

    public long fromOffset() {
        return fromOffset;
    }

    public boolean isAdding() {
        return adding;
    }

    public int depth() {
        return loops.size();
    }

    /** Returns a loop, counting from the innermost. */
    public Loop loop(int level) {
        return loops.get(level);
    }

    /** Returns whether the innermost loop runs over adjacent elements on both sides. */
    public boolean hasRuns() {
        return loop(0).toStride == 1 && loop(0).fromStride == 1;
    }
}
