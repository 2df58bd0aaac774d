package dev.ringway.gpu;

import dev.ringway.CollectiveException;
import dev.ringway.internal.spi.StreamClient;
import dev.ringway.spi.DeviceStream;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * The groups that have enqueued calls on a stream, and so can report that they failed. Any thread may use it. Only a
 * change allocates.
 */
final class StreamClients {
    private volatile List<StreamClient> all = List.of();

    void add(StreamClient client) {
        if (!all.contains(client)) {
            change(known -> Stream.concat(known.filter(other -> !other.isClosed()), Stream.of(client))
                    .distinct());
        }
    }

    private synchronized void change(UnaryOperator<Stream<StreamClient>> how) {
        all = how.apply(all.stream()).toList();
    }

    void addAll(StreamClients others) {
        List<StreamClient> theirs = others.all;
        for (int i = 0; i < theirs.size(); i++) {
            add(theirs.get(i));
        }
    }

    synchronized void replaceBy(StreamClients others) {
        all = others.all;
    }

    /** Returns the longest time-out of the groups that are open, or that of the environment if there is none. */
    Duration timeout() {
        Duration longest = Duration.ZERO;
        List<StreamClient> known = all;
        for (int i = 0; i < known.size(); i++) {
            if (!known.get(i).isClosed() && known.get(i).timeout().compareTo(longest) > 0) {
                longest = known.get(i).timeout();
            }
        }
        return longest.isZero() ? GpuWait.DEFAULT_TIMEOUT : longest;
    }

    /** Throws unless a graph with calls of these groups can be launched. */
    void requireUsable() {
        List<StreamClient> known = all;
        for (int i = 0; i < known.size(); i++) {
            known.get(i).requireUsable();
            if (known.get(i).isClosed()) {
                throw new IllegalStateException("the graph holds calls of a group that has been closed");
            }
        }
    }

    void requireHealthy() {
        List<StreamClient> known = all;
        for (int i = 0; i < known.size(); i++) {
            known.get(i).requireHealthy();
        }
    }

    /**
     * Asks each group about its calls on a stream that has become idle. A failure is thrown once, so the stream can be
     * used again.
     */
    void awaitCalls(DeviceStream stream) {
        List<StreamClient> known = all;
        for (int i = 0; i < known.size(); i++) {
            StreamClient client = known.get(i);
            try {
                client.awaitCalls(stream);
            } catch (CollectiveException e) {
                change(others -> others.filter(other -> !other.equals(client)));
                throw e;
            }
        }
    }
}
