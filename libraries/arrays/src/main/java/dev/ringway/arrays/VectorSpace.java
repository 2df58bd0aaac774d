package dev.ringway.arrays;

/**
 * The form of a {@link DistributedVector}: all that is known of it but its values. Immutable, and equal on all ranks.
 */
public sealed interface VectorSpace permits Layout, StackedLayout {
    /** {@return where the vectors live} */
    Workspace workspace();

    /** {@return the number of elements over all ranks, with replicated ones counted once} */
    long count();

    /** {@return a new vector of zeros} */
    DistributedVector zeros();

    /**
     * {@return this, as the layout of one array}
     *
     * @throws IllegalStateException if it is a stack
     */
    default Layout asLayout() {
        if (this instanceof Layout layout) {
            return layout;
        }
        throw new IllegalStateException("this is a stack, not the layout of one array: " + this);
    }
}
