package dev.ringway.simulator;

import dev.ringway.internal.health.control.ControlMessage;
import dev.ringway.internal.health.control.ControlNetwork;
import dev.ringway.internal.health.control.MessageFraming;
import java.io.EOFException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** A process as its control thread sees it: links that deliver late or not at all, and the world's clock. */
class SimulatedProcess implements ControlNetwork {
    final World world;
    final int self;
    final int host;
    boolean ended;
    boolean killed;
    long pausedUntil;

    private final List<LinkEnd> ends = new ArrayList<>();
    private final Map<Class<?>, BiConsumer<Link, ControlMessage>> acceptors = new HashMap<>();

    /** Makes the next process of a world. */
    SimulatedProcess(World world, int host) {
        this.host = host;
        this.world = world;
        this.self = world.processes.size();
        world.processes.add(this);
    }

    /** Is called after each event of this process, any of which may let its program go on. */
    void afterEvent() {}

    /** Ends the process. Its kernel closes its sockets. */
    void kill() {
        ended = true;
        ends.forEach(LinkEnd::close);
    }

    @Override
    public Link connect(InetSocketAddress member, Consumer<Link> onOpen) {
        LinkEnd near = new LinkEnd(this);
        world.schedule(World.NOBODY, world.latency(), () -> reach(world.processes.get(member.getPort()), near, onOpen));
        return near;
    }

    private void reach(SimulatedProcess target, LinkEnd near, Consumer<Link> onOpen) {
        if (near.closed) {
            return;
        }
        if (world.isCut(self, target.self)) {
            world.whenConnected(target.self, self, () -> reach(target, near, onOpen));
        } else if (target.ended) {
            schedule(0, () -> near.fail(new ConnectException("Connection refused")));
        } else {
            LinkEnd far = new LinkEnd(target);
            near.other = far;
            far.other = near;
            far.read(first -> {
                far.discardMessages();
                target.acceptors.get(first.getClass()).accept(far, first);
            });
            // The handshake needs the other process to be running.
            target.execute(() -> far.transmit(() -> onOpen.accept(near)));
        }
    }

    @Override
    public <M extends ControlMessage> void accept(Class<M> kind, BiConsumer<Link, M> acceptor) {
        acceptors.put(kind, (link, first) -> acceptor.accept(link, kind.cast(first)));
    }

    @Override
    public void execute(Runnable task) {
        schedule(0, task);
    }

    @Override
    public void schedule(long delayNanos, Runnable task) {
        world.schedule(self, delayNanos, task);
    }

    @Override
    public long nanoTime() {
        return world.now;
    }

    private static final class LinkEnd implements Link {
        private final SimulatedProcess owner;
        private final Queue<Runnable> inFlight = new ArrayDeque<>();
        private LinkEnd other;
        private MessageFraming.Handler handler;
        private Consumer<IOException> onEnd = _ -> {};
        private long lastArrival;
        private boolean closed;

        LinkEnd(SimulatedProcess owner) {
            this.owner = owner;
            owner.ends.add(this);
        }

        /**
         * Runs a task at the other end, after everything that was sent before, once the network allows it.
         */
        void transmit(Runnable arrival) {
            World world = owner.world;
            inFlight.add(arrival);
            lastArrival = Math.max(lastArrival, world.now + world.latency());
            world.schedule(
                    other.owner.self,
                    lastArrival - world.now,
                    () -> world.whenConnected(owner.self, other.owner.self, () -> {
                        // Pauses and partitions can change the order of events, but not that of a link's messages.
                        Runnable first = inFlight.remove();
                        if (!other.closed) {
                            first.run();
                        }
                    }));
        }

        @Override
        public void send(ControlMessage message) {
            if (!closed) {
                transmit(() -> other.deliver(message));
            }
        }

        private void deliver(ControlMessage message) {
            try {
                handler.accept(message);
            } catch (IOException e) {
                fail(e);
            }
        }

        private void fail(IOException cause) {
            if (!closed) {
                close();
                onEnd.accept(cause);
            }
        }

        @Override
        public void read(MessageFraming.Handler next) {
            handler = next;
        }

        @Override
        public void onEnd(Consumer<IOException> listener) {
            onEnd = listener;
        }

        @Override
        public void close() {
            if (!closed && other != null) {
                transmit(() -> other.fail(new EOFException("closed at the other end")));
            }
            closed = true;
        }
    }
}
