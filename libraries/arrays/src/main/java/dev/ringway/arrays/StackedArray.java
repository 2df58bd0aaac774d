package dev.ringway.arrays;

import java.util.List;

/** Several vectors taken as one, such as the components of a gradient. They may differ in shape and distribution. */
public final class StackedArray extends DistributedVector {
    private final StackedLayout layout;
    private final List<DistributedVector> parts;
    private final DistributedArray[] leaves;
    private final boolean owner;

    StackedArray(List<DistributedVector> parts, boolean owner) {
        this.layout =
                StackedLayout.of(parts.stream().map(DistributedVector::layout).toList());
        this.parts = parts;
        this.leaves = parts.stream().flatMap(part -> part.arrays().stream()).toArray(DistributedArray[]::new);
        this.owner = owner;
    }

    /**
     * {@return a view of some vectors as one} Nothing is copied, and closing it frees nothing.
     *
     * @param parts at least one, all of one workspace, and no two sharing memory
     */
    public static StackedArray of(DistributedVector... parts) {
        StackedArray stack = new StackedArray(List.of(parts), false);
        for (int i = 0; i < parts.length; i++) {
            for (int j = 0; j < i; j++) {
                if (parts[i].overlaps(parts[j])) {
                    throw new IllegalArgumentException(
                            "parts " + j + " and " + i + " of a stack share memory; stack a copy");
                }
            }
        }
        return stack;
    }

    @Override
    public StackedLayout layout() {
        return layout;
    }

    /** {@return the parts, in order} */
    public List<DistributedVector> parts() {
        return parts;
    }

    /**
     * {@return a part that is one array}
     *
     * @param index its position, from 0
     */
    public DistributedArray array(int index) {
        return parts.get(index).asArray();
    }

    @Override
    public StackedArray copy() {
        return (StackedArray) super.copy();
    }

    @Override
    public StackedArray plus(DistributedVector x) {
        return (StackedArray) super.plus(x);
    }

    @Override
    public StackedArray minus(DistributedVector x) {
        return (StackedArray) super.minus(x);
    }

    @Override
    public StackedArray times(double factor) {
        return (StackedArray) super.times(factor);
    }

    @Override
    public StackedArray times(Complex factor) {
        return (StackedArray) super.times(factor);
    }

    @Override
    public StackedArray times(DistributedVector x) {
        return (StackedArray) super.times(x);
    }

    @Override
    public StackedArray dividedBy(DistributedVector x) {
        return (StackedArray) super.dividedBy(x);
    }

    @Override
    public StackedArray conjugated() {
        return (StackedArray) super.conjugated();
    }

    @Override
    DistributedArray[] leaves() {
        return leaves;
    }

    @Override
    void free() {
        if (owner) {
            parts.forEach(DistributedVector::free);
        }
    }
}
