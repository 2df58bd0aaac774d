package dev.ringway.simulator;

import dev.ringway.internal.health.control.ControlMessage;
import dev.ringway.internal.health.control.ControlNetwork;
import dev.ringway.internal.health.control.Member;
import dev.ringway.internal.health.control.MessageFraming;
import java.io.EOFException;
import java.io.IOException;
import java.net.ConnectException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** A process as its control thread sees it: links that deliver late or not at all, and the world's clock. */
class SimulatedProcess implements ControlNetwork {
    final World world;
    final int self;
    boolean ended;
    long pausedUntil;

    private final List<LinkEnd> ends = new ArrayList<>();
    private BiConsumer<Link, ControlMessage.Introduce> acceptor;

    /** Makes the next process of a world. */
    SimulatedProcess(World world) {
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
    public Link connect(Member member, Consumer<Link> onOpen) {
        SimulatedProcess target = world.processes.get(member.address().getPort());
        LinkEnd near = new LinkEnd(this);
        world.schedule(World.NOBODY, world.latency(), () -> {
            if (world.isCut(self, target.self) || near.closed) {
                return;
            }
            if (target.ended) {
                schedule(0, () -> near.fail(new ConnectException("Connection refused")));
                return;
            }
            LinkEnd far = new LinkEnd(target);
            near.other = far;
            far.other = near;
            far.read(first -> target.acceptor.accept(far, (ControlMessage.Introduce) first));
            // The handshake needs the other process to be running.
            target.execute(() -> far.transmit(() -> onOpen.accept(near)));
        });
        return near;
    }

    @Override
    public void accept(BiConsumer<Link, ControlMessage.Introduce> next) {
        acceptor = next;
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
         * Runs a task at the other end, after everything that was sent before, unless the network has been cut by then.
         */
        void transmit(Runnable arrival) {
            World world = owner.world;
            lastArrival = Math.max(lastArrival, world.now + world.latency());
            world.schedule(other.owner.self, lastArrival - world.now, () -> {
                if (!world.isCut(owner.self, other.owner.self) && !other.closed) {
                    arrival.run();
                }
            });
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
