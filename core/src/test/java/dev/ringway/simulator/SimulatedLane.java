package dev.ringway.simulator;

import dev.ringway.internal.memory.HostBuffer;
import dev.ringway.internal.transport.Lane;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;

/** A lane with little room, that cuts messages at random and delivers them late. */
final class SimulatedLane implements Lane {
    private static final MemorySegment WINDOW = Arena.global().allocate(256, 16);

    private record Frame(long stamp, MemorySegment bytes, long arrival) {}

    /** One direction. */
    static final class Pipe {
        private final ArrayDeque<Frame> frames = new ArrayDeque<>();
    }

    private final World world;
    private final Pipe out;
    private final Pipe in;
    private final int self;
    private final int peer;
    private long position;

    SimulatedLane(World world, long group, int self, int peer) {
        this.world = world;
        this.out = world.pipe(group, self, peer);
        this.in = world.pipe(group, peer, self);
        this.self = self;
        this.peer = peer;
    }

    @Override
    public long send(long stamp, HostBuffer from, long at, long bytes, Leave leave) {
        if (out.frames.size() >= 2) {
            return FULL;
        }
        MemorySegment copy = MemorySegment.ofArray(new byte[(int) Math.min(bytes, 16L * world.random.nextInt(1, 17))]);
        from.copyTo(at, copy, 0, copy.byteSize());
        long delay = world.random.nextLong(World.MILLI);
        out.frames.add(new Frame(stamp, copy, world.isCut(self, peer) ? Long.MAX_VALUE : world.now + delay));
        world.schedule(peer, delay, world.ranks.get(peer)::step);
        return copy.byteSize();
    }

    @Override
    public boolean flush() {
        return true;
    }

    @Override
    public boolean poll() {
        return !in.frames.isEmpty() && in.frames.peek().arrival <= world.now;
    }

    @Override
    public long stamp() {
        return in.frames.element().stamp;
    }

    @Override
    public MemorySegment window() {
        return WINDOW.copyFrom(in.frames.element().bytes);
    }

    @Override
    public long position() {
        return position;
    }

    @Override
    public long available() {
        return in.frames.element().bytes.byteSize() - position;
    }

    @Override
    public void consume(long bytes) {
        position += bytes;
        if (available() == 0) {
            in.frames.remove();
            position = 0;
            world.schedule(peer, 0, world.ranks.get(peer)::step);
        }
    }

    @Override
    public void close() {}
}
