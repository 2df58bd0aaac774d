package dev.ringway.simulator;

import dev.ringway.internal.memory.HostBuffer;
import dev.ringway.internal.spi.Lane;
import dev.ringway.internal.transport.Lanes;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;

/** One rank's lanes on one channel of a group. They have little room, cut messages at random and deliver them late. */
final class SimulatedLanes implements Lanes {
    private static final HostBuffer MEMORY = HostBuffer.allocate(Arena.global(), 256);

    private record Frame(long stamp, MemorySegment bytes, long arrival) {}

    /** Is told of each peer that a lane is opened to, as real ranks that share a lane also share a control link. */
    IntConsumer onOpen = _ -> {};

    private final World world;
    private final long group;
    private final int channel;
    private final List<Integer> members;
    private final int rank;
    private final Map<Integer, SimulatedLane> byPeer = new HashMap<>();
    private final ArrayDeque<Integer> opened = new ArrayDeque<>();

    SimulatedLanes(World world, long group, int channel, List<Integer> members, int rank) {
        this.world = world;
        this.group = group;
        this.channel = channel;
        this.members = members;
        this.rank = rank;
    }

    @Override
    public Lane to(int peer) {
        onOpen.accept(peer);
        return laneTo(peer);
    }

    private SimulatedLane laneTo(int peer) {
        return byPeer.computeIfAbsent(peer, _ -> {
            opened.add(peer);
            return new SimulatedLane(peer);
        });
    }

    @Override
    public int nextOpened() {
        return opened.isEmpty() ? -1 : opened.remove();
    }

    @Override
    public void revoke() {}

    private final class SimulatedLane implements Lane {
        private final ArrayDeque<Frame> incoming = new ArrayDeque<>();
        private final int peer;
        private long position;

        SimulatedLane(int peer) {
            this.peer = peer;
        }

        @Override
        public long send(long stamp, HostBuffer from, long at, long bytes, CopyMode mode) {
            ArrayDeque<Frame> outgoing =
                    world.lanes(group, channel, members, peer).laneTo(rank).incoming;
            if (outgoing.size() >= 2) {
                return FULL;
            }
            MemorySegment copy =
                    MemorySegment.ofArray(new byte[(int) Math.min(bytes, 16L * world.random.nextInt(1, 17))]);
            from.copyTo(at, copy, 0, copy.byteSize());
            long delay = world.random.nextLong(World.MILLI);
            boolean lost = world.isCut(members.get(rank), members.get(peer));
            outgoing.add(new Frame(stamp, copy, lost ? Long.MAX_VALUE : world.now + delay));
            wakePeer(delay);
            return copy.byteSize();
        }

        private void wakePeer(long delayNanos) {
            world.schedule(members.get(peer), delayNanos, () -> {});
        }

        @Override
        public boolean flush() {
            return true;
        }

        @Override
        public boolean poll() {
            return !incoming.isEmpty() && incoming.peek().arrival <= world.now;
        }

        @Override
        public long stamp() {
            return incoming.element().stamp;
        }

        @Override
        public HostBuffer memory() {
            MEMORY.segment().copyFrom(incoming.element().bytes);
            return MEMORY;
        }

        @Override
        public long position() {
            return position;
        }

        @Override
        public long available() {
            return incoming.element().bytes.byteSize() - position;
        }

        @Override
        public void consume(long bytes) {
            position += bytes;
            if (available() == 0) {
                incoming.remove();
                position = 0;
                wakePeer(0);
            }
        }

        @Override
        public void close() {}
    }
}
