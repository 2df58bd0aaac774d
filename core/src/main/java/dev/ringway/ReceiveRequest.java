package dev.ringway;

/** A request that receives a message. */
public interface ReceiveRequest extends Request {
    /** {@return what was received, after waiting as {@link #await()} does} */
    Status status();
}
