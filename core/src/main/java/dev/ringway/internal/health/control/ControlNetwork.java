package dev.ringway.internal.health.control;

import java.io.IOException;
import java.net.InetSocketAddress;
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

        /** Reads on until the other end hangs up. Closing first could reset the link, and lose what was sent last. */
        default void discardMessages() {
            read(_ -> discardMessages());
        }
    }

    /** Starts to connect to a member. Nothing may be sent until {@code onOpen} has been given the link. */
    Link connect(InetSocketAddress member, Consumer<Link> onOpen) throws IOException;

    /** Sets what takes the links that others open with one kind of first message. */
    <M extends ControlMessage> void accept(Class<M> kind, BiConsumer<Link, M> acceptor);

    /** Runs a task on the control thread. Any thread may call this. */
    void execute(Runnable task);

    void schedule(long delayNanos, Runnable task);

    long nanoTime();
}
