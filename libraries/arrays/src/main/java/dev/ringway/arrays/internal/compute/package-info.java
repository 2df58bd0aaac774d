/** What arrays ask of a CPU or a GPU: memory, and kernels over the block that one rank holds. */
@NullMarked
package dev.ringway.arrays.internal.compute;

import org.jspecify.annotations.NullMarked;
