package dev.ringway.arrays.internal.host;

import java.util.Arrays;

/** A stack of weights, each for the number that lies some bytes from a point. Owned by one thread. */
final class Taps {
    double[] weights = new double[16];
    long[] distances = new long[16];
    int count;

    void push(double weight, long distance) {
        if (weight == 0) {
            return;
        }
        if (count == weights.length) {
            weights = Arrays.copyOf(weights, 2 * count);
            distances = Arrays.copyOf(distances, 2 * count);
        }
        weights[count] = weight;
        distances[count++] = distance;
    }
}
