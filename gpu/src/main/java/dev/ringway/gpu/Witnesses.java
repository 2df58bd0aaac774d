package dev.ringway.gpu;

import dev.ringway.CollectiveException;
import dev.ringway.spi.DeviceStream;
import java.util.concurrent.CopyOnWriteArrayList;

/** The groups that have a say in whether some GPU work succeeded. Any thread may use it. */
final class Witnesses {
    private final CopyOnWriteArrayList<DeviceStream.Witness> all = new CopyOnWriteArrayList<>();

    void add(DeviceStream.Witness witness) {
        if (!all.contains(witness)) {
            all.removeIf(DeviceStream.Witness::isClosed);
            all.addIfAbsent(witness);
        }
    }

    void addAll(Witnesses others) {
        if (!others.all.isEmpty()) {
            others.all.forEach(this::add);
        }
    }

    boolean anyIsClosed() {
        return !all.isEmpty() && all.stream().anyMatch(DeviceStream.Witness::isClosed);
    }

    void clear() {
        if (!all.isEmpty()) {
            all.clear();
        }
    }

    void requireHealthy() {
        all.forEach(DeviceStream.Witness::requireHealthy);
    }

    /** Consults each group about a stream that has run dry. A failure is thrown once, so the stream can serve again. */
    void confirm(DeviceStream stream) {
        for (int i = 0; i < all.size(); i++) {
            DeviceStream.Witness witness = all.get(i);
            try {
                witness.confirm(stream);
            } catch (CollectiveException e) {
                all.remove(witness);
                throw e;
            }
        }
    }
}
