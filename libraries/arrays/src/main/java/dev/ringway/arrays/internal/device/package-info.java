/** Arrays on a GPU: launching the kernels whose source lies beside this package, and cuBLAS. */
@NullMarked
package dev.ringway.arrays.internal.device;

import org.jspecify.annotations.NullMarked;
