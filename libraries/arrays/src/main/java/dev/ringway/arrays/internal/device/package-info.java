/** Arrays on a GPU: launching the kernels whose source lies beside this package, cuBLAS, and cuFFT or hipFFT. */
@NullMarked
package dev.ringway.arrays.internal.device;

import org.jspecify.annotations.NullMarked;
