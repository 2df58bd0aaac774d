package dev.ringway.internal.engine.message;

import dev.ringway.Buffer;
import dev.ringway.spi.Operation;
import dev.ringway.spi.Work;
import org.jspecify.annotations.Nullable;

/** Carries the elements of long messages in place of the engine, once the engine has matched them to their receives. */
@FunctionalInterface
public interface MessageOffload {
    /**
     * Starts one end of a message, or returns null to leave it to the engine. Both ends must decide alike.
     *
     * @param elements exactly those of the message
     * @param number its place among the long messages from its sender to its receiver
     */
    @Nullable
    Work start(Operation operation, Buffer elements, int peer, long number);
}
