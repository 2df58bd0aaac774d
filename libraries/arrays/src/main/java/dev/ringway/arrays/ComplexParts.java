package dev.ringway.arrays;

import dev.ringway.arrays.internal.compute.Region;
import dev.ringway.arrays.internal.compute.StridedCopy;
import java.util.Arrays;
import java.util.List;

/**
 * Moves the real or imaginary parts of complex vectors to and from real ones that are cut in the same way. Immutable.
 */
final class ComplexParts {
    static final int REAL = 0;
    static final int IMAGINARY = 1;

    // For each part, a copy for each array of the vectors.
    private final StridedCopy[][] outOf = new StridedCopy[2][];
    private final StridedCopy[][] into = new StridedCopy[2][];

    ComplexParts(VectorSpace space) {
        long[] counts = layoutsOf(space).stream().mapToLong(Layout::localCount).toArray();
        for (int part : new int[] {REAL, IMAGINARY}) {
            outOf[part] = Arrays.stream(counts)
                    .mapToObj(n -> new StridedCopy(Region.line(0, n, 1), Region.line(part, n, 2), false))
                    .toArray(StridedCopy[]::new);
            into[part] = Arrays.stream(counts)
                    .mapToObj(n -> new StridedCopy(Region.line(part, n, 2), Region.line(0, n, 1), false))
                    .toArray(StridedCopy[]::new);
        }
    }

    /** Returns the layouts that a space consists of, with nested stacks flattened. */
    static List<Layout> layoutsOf(VectorSpace space) {
        return switch (space) {
            case Layout layout -> List.of(layout);
            case StackedLayout stack ->
                stack.parts().stream().flatMap(part -> layoutsOf(part).stream()).toList();
        };
    }

    static VectorSpace complexOf(VectorSpace space) {
        return switch (space) {
            case Layout layout -> layout.complex();
            case StackedLayout stack ->
                StackedLayout.of(
                        stack.parts().stream().map(ComplexParts::complexOf).toList());
        };
    }

    void extract(int part, DistributedVector complex, DistributedVector real) {
        for (int i = 0; i < outOf[part].length; i++) {
            DistributedArray to = real.leaves()[i];
            to.kernels().copy(to.address(), complex.leaves()[i].address(), outOf[part][i]);
        }
    }

    void insert(int part, DistributedVector real, DistributedVector complex) {
        for (int i = 0; i < into[part].length; i++) {
            DistributedArray from = real.leaves()[i];
            from.kernels().copy(complex.leaves()[i].address(), from.address(), into[part][i]);
        }
    }

    /** Returns a real operator's action on complex vectors, which is to act on each part. */
    static LinearOperator.Action onEach(LinearOperator.Action action, VectorSpace from, VectorSpace to) {
        ComplexParts inputs = new ComplexParts(from);
        ComplexParts outputs = new ComplexParts(to);
        return (x, y) -> {
            try (DistributedVector in = Scratch.borrowFor(from);
                    DistributedVector out = Scratch.borrowFor(to)) {
                for (int part = REAL; part <= IMAGINARY; part++) {
                    inputs.extract(part, x, in);
                    action.run(in, out);
                    outputs.insert(part, out, y);
                }
            }
        };
    }
}
