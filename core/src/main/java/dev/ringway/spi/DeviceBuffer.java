package dev.ringway.spi;

import dev.ringway.Buffer;

/** A buffer in GPU memory. */
public non-sealed interface DeviceBuffer extends Buffer {
    /** {@return the device address of the first element} */
    long address();
}
