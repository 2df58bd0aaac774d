/** Host memory: the buffers that users wrap, and the shared files behind lanes and allocations. */
@NullMarked
package dev.ringway.internal.memory;

import org.jspecify.annotations.NullMarked;
