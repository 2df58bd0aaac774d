package dev.ringway.internal.health.control;

import java.io.IOException;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * The connections and the clock of a rank's control thread. {@link ControlServer} is the real one, and the simulator
 * has its own. Only that thread may use it, except for {@link #execute}.
 */
public interface ControlNetwork {
    /** An authenticated connection that carries messages in order. */
    interface Link {
        void send(ControlMessage message);

        /** Hands the next message to a handler. An exception from the handler ends the link. */
        void read(MessageFraming.Handler handler);

        /** Sets what is told if the other end hangs up or the link fails. Closing this end tells it nothing. */
        void onEnd(Consumer<IOException> listener);

        void close();
    }

    /** Starts to connect to a member. Nothing may be sent until {@code onOpen} has been given the link. */
    Link connect(Member member, Consumer<Link> onOpen) throws IOException;

    /** Sets what takes the links that other members open, each with its first message. */
    void accept(BiConsumer<Link, ControlMessage.Introduce> acceptor);

    /** Runs a task on the control thread. Any thread may call this. */
    void execute(Runnable task);

    void schedule(long delayNanos, Runnable task);

    long nanoTime();
}
