package dev.ringway;

import dev.ringway.internal.group.Pending;

/** A request that receives a message. */
public sealed interface ReceiveRequest extends Request permits Pending {
    /** {@return what was received, after waiting as {@link #await()} does} */
    Status status();
}
