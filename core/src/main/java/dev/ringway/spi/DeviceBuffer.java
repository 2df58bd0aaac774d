package dev.ringway.spi;

import dev.ringway.Buffer;

/** A buffer in GPU memory. Only the {@code gpu} module implements it. */
public non-sealed interface DeviceBuffer extends Buffer {
    /**
     * {@return the device address of the first element}
     *
     * @throws IllegalStateException if the memory has been closed
     */
    long address();

    /** {@return the GPU that holds it} */
    Accelerator device();

    /** {@return whether the memory has not been closed} */
    boolean isOpen();
}
