package dev.ringway.arrays.internal.compute;

/**
 * Kirchhoff modelling without its wavelet, or the adjoint. Each of the image's points is added to each of the (sources,
 * receivers) traces at the sum of two traveltimes, shared between the two samples around that time. The tables of
 * traveltimes are (sources, points) and (receivers, points) doubles.
 *
 * @param interval the time between two samples
 */
public record Spreading(long sources, long receivers, long points, long samples, double interval, boolean adjoint) {
    public Spreading reversed() {
        return new Spreading(sources, receivers, points, samples, interval, !adjoint);
    }

    public long traces() {
        return sources * receivers;
    }
}
