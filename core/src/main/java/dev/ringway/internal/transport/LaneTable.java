package dev.ringway.internal.transport;

import dev.ringway.internal.spi.Lane;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One rank's lanes on one channel of a group. The control thread opens them and passes them over; the driving thread
 * uses them.
 */
final class LaneTable implements Lanes {
    private record Opened(int peer, Lane lane) {}

    private final IntConsumer opener;

    // These are owned by the driving thread.
    private final @Nullable Lane[] inUse;
    private final BitSet asked = new BitSet();
    private final ArrayDeque<Integer> unannounced = new ArrayDeque<>();

    private final Queue<Opened> handedOver = new ConcurrentLinkedQueue<>();

    // These are owned by the control thread.
    private final List<Lane> all = new ArrayList<>();
    private final BitSet claimed = new BitSet();
    private boolean closed;

    LaneTable(int size, IntConsumer opener) {
        this.inUse = new Lane[size];
        this.opener = opener;
    }

    @Override
    public @Nullable Lane to(int peer) {
        Lane lane = inUse[peer];
        return lane != null ? lane : ask(peer);
    }

    private @Nullable Lane ask(int peer) {
        collect();
        if (inUse[peer] == null && !asked.get(peer)) {
            asked.set(peer);
            opener.accept(peer);
        }
        return inUse[peer];
    }

    @Override
    public int nextOpened() {
        collect();
        return unannounced.isEmpty() ? -1 : unannounced.remove();
    }

    private void collect() {
        for (Opened opened = handedOver.poll(); opened != null; opened = handedOver.poll()) {
            inUse[opened.peer] = opened.lane;
            unannounced.add(opened.peer);
        }
    }

    @Override
    public void revoke() {
        Stream.of(inUse).filter(Objects::nonNull).forEach(Lane::revoke);
    }

    /** Returns true the first time only, so that a lane is opened once however many ask for it. */
    boolean claim(int peer) {
        boolean first = !claimed.get(peer);
        claimed.set(peer);
        return first;
    }

    void add(int peer, Lane lane) {
        if (closed) {
            lane.close();
        } else {
            all.add(lane);
            handedOver.add(new Opened(peer, lane));
        }
    }

    void close() {
        closed = true;
        all.forEach(Lane::close);
        all.clear();
    }
}
