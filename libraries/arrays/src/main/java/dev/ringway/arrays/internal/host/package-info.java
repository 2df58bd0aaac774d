/** Arrays on the CPU: vector loops, the walks that feed them cache-sized tiles, BLAS, and FFT libraries. */
@NullMarked
package dev.ringway.arrays.internal.host;

import org.jspecify.annotations.NullMarked;
