/**
 * GPUs of NVIDIA and AMD behind one interface: devices, memory, streams, events, graphs and kernels. Start at
 * {@link dev.ringway.gpu.Device}. It needs only the vendor's driver, which is loaded on first use.
 */
@NullMarked
package dev.ringway.gpu;

import org.jspecify.annotations.NullMarked;
