package dev.ringway.internal.health.monitor;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * The barrier with which a group begins. When it ends, every rank knows the group and this rank is connected to all its
 * neighbours, so a death is always noticed, and an orderly exit is never mistaken for one. Owned by the monitor's
 * thread.
 */
final class StartupBarrier {
    final CompletableFuture<Boolean> outcome = new CompletableFuture<>();

    private final RankStates states;
    private final MonitorNetwork network;

    // Each of these is a set of distances. A distance is a power of two, and so is one bit.
    private final int all;
    private int sent;
    private int heard;
    private int acknowledged;

    StartupBarrier(RankStates states, MonitorNetwork network) {
        this.states = states;
        this.network = network;
        this.all = states.size == 1 ? 0 : 2 * Integer.highestOneBit(states.size - 1) - 1;
    }

    void receive(int from, MonitorMessage.Ready ready) {
        if (ready.reply()) {
            acknowledged |= ready.distance();
        } else {
            heard |= ready.distance();
            network.send(from, new MonitorMessage.Ready(ready.distance(), true));
        }
        advance();
    }

    void advance() {
        while (sent != all && (heard & sent) == sent) {
            network.send(states.ahead(sent + 1), new MonitorMessage.Ready(sent + 1, false));
            sent = 2 * sent + 1;
        }
        if (heard == all && acknowledged == all) {
            outcome.complete(true);
        }
    }

    /** Returns the ranks from which a step that is due has not come. */
    List<Integer> awaited() {
        return IntStream.iterate(1, distance -> distance <= sent, distance -> 2 * distance)
                .flatMap(distance -> IntStream.of(
                        (heard & distance) == 0 ? states.ahead(-distance) : -1,
                        (acknowledged & distance) == 0 ? states.ahead(distance) : -1))
                .filter(rank -> rank >= 0)
                .distinct()
                .boxed()
                .toList();
    }
}
