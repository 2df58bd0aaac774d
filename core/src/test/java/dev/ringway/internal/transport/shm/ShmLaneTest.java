package dev.ringway.internal.transport.shm;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.Buffer;
import dev.ringway.internal.memory.HostBuffer;
import dev.ringway.internal.memory.SharedFile;
import dev.ringway.internal.spi.Lane;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ShmLaneTest {
    /** A flag that overtakes its data, or a lap that overwrites it, shows as a wrong word. */
    @Test
    void aMillionMessagesComeWholeThroughTheSmallestRing(@TempDir Path folder) throws Exception {
        int messages = 1_000_000;
        SharedFile file = SharedFile.create(folder, 2 * (RingBuffer.BULK_AT + 8192));
        long pid = ProcessHandle.current().pid();
        try (Lane receiver = new ShmLane(SharedFile.open(file.handle()), false, 0, pid, true);
                Lane sender = new ShmLane(file, true, 1, pid, true);
                ExecutorService thread = Executors.newSingleThreadExecutor()) {
            assertThat(folder).isEmptyDirectory();
            Future<?> sent = thread.submit(() -> send(sender, messages));
            long wrong = 0;
            for (long message = 0; message < messages; message++) {
                for (long word = 0; word < words(message); ) {
                    if (!receiver.poll()) {
                        LockSupport.parkNanos(1);
                        continue;
                    }
                    for (long at = 0; at < receiver.available(); at += Long.BYTES) {
                        wrong += receiver.stamp() == message
                                        && receiver.memory().segment().get(JAVA_LONG, receiver.position() + at)
                                                == message * 31 + word
                                ? 0
                                : 1;
                        word++;
                    }
                    receiver.consume(receiver.available());
                }
            }
            sent.get();
            assertThat(wrong).isZero();
        }
    }

    private static int words(long message) {
        return (int) (1 + message % 11);
    }

    private static void send(Lane lane, int messages) {
        long[] words = new long[11];
        HostBuffer buffer = (HostBuffer) Buffer.of(words);
        for (long message = 0; message < messages; message++) {
            long first = message * 31;
            Arrays.setAll(words, word -> first + word);
            for (long done = 0, bytes = 8L * words(message); done < bytes; ) {
                long taken = lane.send(message, buffer, done, bytes - done, Lane.CopyMode.COPY);
                done += Math.max(taken, 0);
                if (taken == Lane.FULL) {
                    LockSupport.parkNanos(1);
                }
            }
        }
    }
}
