package dev.ringway.gpu;

import dev.ringway.CollectiveException;
import dev.ringway.internal.backend.Witness;
import dev.ringway.spi.DeviceStream;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The groups that have a say in whether some GPU work succeeded. Any thread may use it; only a change allocates. */
final class Witnesses {
    private volatile List<Witness> all = List.of();

    void add(Witness witness) {
        if (!all.contains(witness)) {
            change(known -> Stream.concat(known.filter(other -> !other.isClosed()), Stream.of(witness))
                    .distinct());
        }
    }

    private synchronized void change(UnaryOperator<Stream<Witness>> how) {
        all = how.apply(all.stream()).toList();
    }

    void addAll(Witnesses others) {
        List<Witness> theirs = others.all;
        for (int i = 0; i < theirs.size(); i++) {
            add(theirs.get(i));
        }
    }

    synchronized void replaceBy(Witnesses others) {
        all = others.all;
    }

    void requireOpen() {
        List<Witness> known = all;
        for (int i = 0; i < known.size(); i++) {
            if (known.get(i).isClosed()) {
                throw new IllegalStateException("the graph holds calls of a group that has been closed");
            }
        }
    }

    void requireHealthy() {
        List<Witness> known = all;
        for (int i = 0; i < known.size(); i++) {
            known.get(i).requireHealthy();
        }
    }

    /** Consults each group about a stream that has run dry. A failure is thrown once, so the stream can serve again. */
    void confirm(DeviceStream stream) {
        List<Witness> known = all;
        for (int i = 0; i < known.size(); i++) {
            Witness witness = known.get(i);
            try {
                witness.confirm(stream);
            } catch (CollectiveException e) {
                change(others -> others.filter(other -> !other.equals(witness)));
                throw e;
            }
        }
    }
}
