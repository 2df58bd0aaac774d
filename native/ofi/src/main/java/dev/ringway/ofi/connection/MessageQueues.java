package dev.ringway.ofi.connection;

import dev.ringway.ofi.binding.FabricException;
import dev.ringway.ofi.binding.FabricException.Origin;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/**
 * A connection's queues, one for each tag that it has seen. NCCL's tags are the ranks of one host, so they are few.
 * Only its bootstrap uses more, a new one for each step.
 */
final class MessageQueues<Q extends MessageQueue> {
    private static final int MAX_TAGS = 1 << 17;

    private final List<Q> queues = new ArrayList<>();
    private final IntFunction<Q> maker;

    MessageQueues(IntFunction<Q> maker) {
        this.maker = maker;
    }

    Q of(int tag) {
        for (int i = queues.size() - 1; i >= 0; i--) {
            if (queues.get(i).tag == tag) {
                return queues.get(i);
            }
        }
        if (queues.size() == MAX_TAGS) {
            throw new FabricException(Origin.CALLER, "a connection carries at most " + MAX_TAGS + " different tags");
        }
        queues.add(maker.apply(tag));
        return queues.getLast();
    }

    int size() {
        return queues.size();
    }

    Q get(int index) {
        return queues.get(index);
    }
}
