package dev.ringway.arrays;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The layouts of the parts of a {@link StackedArray}, which may themselves be stacked. Immutable. */
public final class StackedLayout implements VectorSpace {
    private final VectorSpace[] parts;
    private final int hash;

    private StackedLayout(VectorSpace[] parts) {
        this.parts = parts;
        this.hash = Arrays.hashCode(parts);
    }

    /**
     * {@return the stack of some layouts}
     *
     * @param parts at least one, all of one workspace
     */
    public static StackedLayout of(List<? extends VectorSpace> parts) {
        if (parts.isEmpty()) {
            throw new IllegalArgumentException("a stack needs at least one part");
        }
        for (VectorSpace part : parts) {
            if (part.workspace() != parts.getFirst().workspace()) {
                throw LayoutMismatch.of(
                        "the parts of a stack must share a workspace", "first", parts.getFirst(), "other", part);
            }
        }
        return new StackedLayout(parts.toArray(VectorSpace[]::new));
    }

    /** {@return the parts, in order} */
    public List<VectorSpace> parts() {
        return List.of(parts);
    }

    int size() {
        return parts.length;
    }

    VectorSpace part(int index) {
        return parts[index];
    }

    @Override
    public Workspace workspace() {
        return parts[0].workspace();
    }

    @Override
    public long count() {
        return Arrays.stream(parts).mapToLong(VectorSpace::count).sum();
    }

    @Override
    public StackedArray zeros() {
        return new StackedArray(Arrays.stream(parts).map(VectorSpace::zeros).toList(), true);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof StackedLayout that && Arrays.equals(parts, that.parts);
    }

    @Override
    public int hashCode() {
        return hash;
    }

    @Override
    public String toString() {
        return Arrays.stream(parts).map(Object::toString).collect(Collectors.joining("; ", "stack {", "}"));
    }
}
