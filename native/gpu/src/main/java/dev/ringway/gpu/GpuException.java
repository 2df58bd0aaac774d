package dev.ringway.gpu;

import java.io.Serial;

/** There is no usable GPU, or one has refused or failed a call. The message says why and what to do. */
public final class GpuException extends RuntimeException {
    @Serial
    private static final long serialVersionUID = 1;

    /**
     * Makes an exception.
     *
     * @param message what happened
     */
    public GpuException(String message) {
        super(message);
    }
}
