package dev.ringway;

import dev.ringway.internal.progress.AsyncRequest;

/** A request that receives a message. */
public sealed interface ReceiveRequest extends Request permits AsyncRequest {
    /** {@return what was received, after waiting as {@link #await()} does} */
    Status status();

    /**
     * {@return the bytes of the message that {@link AsyncCollectives#receive(int, int)} took, after waiting as {@link
     * #await()} does} For a receive into a buffer the array is empty.
     */
    byte[] bytes();

    /**
     * Withdraws the receive, unless a message has matched it or it is part of a {@code sendReceive}. The request is
     * then done, its future is cancelled, and {@link #status} throws {@link
     * java.util.concurrent.CancellationException}.
     *
     * @return whether it is cancelled; if not, it goes on to its end
     */
    boolean cancel();
}
