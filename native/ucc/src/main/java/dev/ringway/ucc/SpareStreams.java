package dev.ringway.ucc;

import dev.ringway.spi.Accelerator;
import dev.ringway.spi.DeviceStream;
import java.util.ArrayList;
import java.util.List;

/**
 * Lets UCX and UCC make streams during a triggered collective, which they do whenever a copy first takes a new path.
 * CUDA's driver makes room for a few dozen streams at a time, and waits for the running kernels to do so. The kernel of
 * a triggered collective waits for the host, so the two would wait for each other. The room of a destroyed stream is
 * kept.
 */
final class SpareStreams {
    private static final int COUNT = 128;

    private SpareStreams() {}

    /** Has a device's driver make room for more streams now. */
    static void reserve(Accelerator device) {
        List<DeviceStream> streams = new ArrayList<>();
        try {
            while (streams.size() < COUNT) {
                streams.add(device.newStream());
            }
        } finally {
            streams.forEach(DeviceStream::close);
        }
    }
}
