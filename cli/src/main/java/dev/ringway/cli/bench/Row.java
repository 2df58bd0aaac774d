package dev.ringway.cli.bench;

/**
 * The result for one size.
 *
 * @param algorithmBandwidth the bytes over the time, in GB/s
 * @param wrong the number of wrong elements on all ranks
 */
record Row(
        long bytes,
        long count,
        double microseconds,
        double algorithmBandwidth,
        double busBandwidth,
        long wrong,
        double minMicroseconds,
        double maxMicroseconds,
        String algorithm,
        String transport) {}
