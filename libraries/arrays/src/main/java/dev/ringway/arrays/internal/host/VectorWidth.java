package dev.ringway.arrays.internal.host;

import jdk.incubator.vector.DoubleVector;

/** Asks the Vector API about the CPU. It is a class of its own so that a JVM without that API never loads it. */
final class VectorWidth {
    private VectorWidth() {}

    /** Returns whether a vector holds a complex double. */
    static boolean isUseful() {
        return DoubleVector.SPECIES_PREFERRED.length() >= 2;
    }
}
