package dev.ringway.internal.transport.shm;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ringway.DataType;
import dev.ringway.internal.memory.HostBuffer;
import dev.ringway.internal.memory.SharedFile;
import dev.ringway.internal.spi.Lane;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Steps both ends of a lane on one thread. The ring is so small that the number of frames shows which way bytes went.
 */
class SingleCopyTest {
    private static final int BYTES = (5 << 19) + 40;
    private static final int RING_BYTES = 8192;
    private static final long OWN_PID = ProcessHandle.current().pid();

    @TempDir
    Path folder;

    private final Arena arena = Arena.ofShared();
    private final HostBuffer source = noise(arena);
    private Lane sender;
    private Lane receiver;

    private static HostBuffer noise(Arena arena) {
        byte[] bytes = new byte[BYTES];
        new SplittableRandom(1).nextBytes(bytes);
        return HostBuffer.wrap(arena.allocateFrom(JAVA_BYTE, bytes), DataType.INT8);
    }

    private void connect(long senderPid, boolean singleCopy) throws IOException {
        SharedFile file = SharedFile.create(folder, 2 * (RingBuffer.BULK_AT + RING_BYTES));
        receiver = new ShmLane(SharedFile.open(file.handle()), false, 0, senderPid, singleCopy);
        sender = new ShmLane(file, true, 1, OWN_PID, true);
    }

    @AfterEach
    void close() {
        sender.close();
        receiver.close();
    }

    private void requireSingleCopy() {
        try (PeerMemory own = new PeerMemory(OWN_PID)) {
            assumeTrue(
                    own.fetch(source.address(), own.bounce, 0, 1) || System.getenv("RINGWAY_CI") != null,
                    "process_vm_readv is not allowed here");
        }
    }

    /** Passes the source on, checks what arrives, and returns in how many parts it was sent. */
    private int transfer(HostBuffer target) {
        int parts = 0;
        for (long sent = 0, received = 0; received < BYTES; ) {
            long taken =
                    sent < BYTES ? sender.send(7, source, sent, BYTES - sent, Lane.CopyMode.SINGLE_COPY) : Lane.FULL;
            sent += Math.max(taken, 0);
            parts += taken > 0 ? 1 : 0;
            if (receiver.poll()) {
                assertThat(receiver.stamp()).isEqualTo(7);
                received += receiver.read(target, received, BYTES - received);
            }
        }
        assertThat(target.segment().mismatch(source.segment())).isEqualTo(-1);
        return parts;
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theReaderCopiesFromTheWritersOwnMemory(boolean toHeap) throws IOException {
        connect(OWN_PID, true);
        requireSingleCopy();
        MemorySegment target = toHeap ? MemorySegment.ofArray(new byte[BYTES]) : arena.allocate(BYTES);
        assertThat(transfer(HostBuffer.wrap(target, DataType.INT8))).isEqualTo(4);
    }

    @Test
    void aReaderThatMayNotFetchGetsAllThroughTheRing() throws IOException {
        connect(OWN_PID, false);
        assertThat(transfer(HostBuffer.allocate(arena, BYTES))).isGreaterThan(BYTES / RING_BYTES);
    }

    @Test
    void aProcessThatIsNotTheWriterIsNotBelieved() throws IOException {
        Process other = new ProcessBuilder("sleep", "60").start();
        try {
            connect(other.pid(), true);
            assertThat(transfer(HostBuffer.allocate(arena, BYTES))).isGreaterThan(BYTES / RING_BYTES);
        } finally {
            other.destroy();
        }
    }

    @Test
    void aBufferThatIsFreedMeanwhileNeverArrivesWhole() throws IOException {
        connect(OWN_PID, true);
        long bytes = 100_000;
        HostBuffer target = HostBuffer.allocate(Arena.ofAuto(), bytes);
        assertThat(sender.send(7, source, 0, bytes, Lane.CopyMode.SINGLE_COPY)).isEqualTo(Lane.FULL);
        arena.close();

        assertThat(receiver.poll()).isTrue();
        long received = receiver.read(target, 0, bytes);
        assertThat(sender.send(7, source, 0, bytes, Lane.CopyMode.SINGLE_COPY))
                .isEqualTo(received)
                .isLessThan(bytes);
        assertThatIllegalStateException()
                .isThrownBy(() -> sender.send(7, source, received, bytes - received, Lane.CopyMode.COPY));
        assertThat(receiver.poll()).isFalse();
    }
}
