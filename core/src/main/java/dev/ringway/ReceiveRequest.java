package dev.ringway;

import dev.ringway.internal.progress.AsyncRequest;

/** A request that receives a message. */
public sealed interface ReceiveRequest extends Request permits AsyncRequest {
    /** {@return what was received, after waiting as {@link #await()} does} */
    Status status();
}
