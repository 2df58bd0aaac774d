package dev.ringway.internal.transport.shm;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.ringway.Buffer;
import dev.ringway.internal.memory.HostBuffer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.stream.LongStream;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.JJ_Result;

/** The memory ordering of the ring. The writer and the reader have their own instances, as two processes do. */
public final class RingBufferStress {
    private static final int BULK_BYTES = 128;
    private static final HostBuffer ONES = filledWith(1);
    private static final HostBuffer TWOS = filledWith(2);

    private RingBufferStress() {}

    private static HostBuffer filledWith(long value) {
        return (HostBuffer) Buffer.of(LongStream.generate(() -> value).limit(8).toArray());
    }

    /** Both ends of a ring whose bulk area holds two frames of 64 bytes. */
    static class Ends {
        private final MemorySegment memory = Arena.ofAuto().allocate(RingBuffer.BULK_AT + BULK_BYTES, 64);
        final RingBuffer writer = new RingBuffer(memory);
        final RingBuffer reader = new RingBuffer(memory);

        /** Returns the last word of the frame that has been polled. */
        long lastWord() {
            return reader.memory().byteBuffer().getLong((int) (reader.dataAt() + reader.length()) - Long.BYTES);
        }

        void read(JJ_Result result) {
            boolean arrived = reader.poll();
            result.r1 = arrived ? reader.stamp() : -1;
            result.r2 = arrived ? lastWord() : -1;
        }
    }

    @JCStressTest
    @State
    @Outcome(
            id = {"-1, -1", "7, 1"},
            expect = ACCEPTABLE,
            desc = "The frame has not arrived, or has arrived whole.")
    @Outcome(expect = FORBIDDEN, desc = "The header overtook the stamp or the bytes.")
    public static class InlineFrame extends Ends {
        @Actor
        public void write() {
            writer.write(7, ONES, 0, RingBuffer.MAX_INLINE_BYTES);
        }

        @Actor
        public void poll(JJ_Result result) {
            read(result);
        }
    }

    @JCStressTest
    @State
    @Outcome(
            id = {"-1, -1", "7, 1"},
            expect = ACCEPTABLE,
            desc = "The frame has not arrived, or has arrived whole.")
    @Outcome(expect = FORBIDDEN, desc = "The header overtook the stamp or the bytes.")
    public static class BulkFrame extends Ends {
        @Actor
        public void write() {
            writer.write(7, ONES, 0, 64);
        }

        @Actor
        public void poll(JJ_Result result) {
            read(result);
        }
    }

    @JCStressTest
    @State
    @Outcome(
            id = {"1, -1", "1, 64"},
            expect = ACCEPTABLE,
            desc = "The writer found no room, or wrote after the read.")
    @Outcome(expect = FORBIDDEN, desc = "The writer overwrote bytes that were being read.")
    public static class BulkReuse extends Ends {
        public BulkReuse() {
            writer.write(7, ONES, 0, 64);
            writer.write(7, ONES, 0, 64);
            reader.poll();
        }

        @Actor
        public void write(JJ_Result result) {
            result.r2 = writer.write(8, TWOS, 0, 64);
        }

        @Actor
        public void release(JJ_Result result) {
            result.r1 = lastWord();
            reader.release();
        }
    }

    @JCStressTest
    @State
    @Outcome(
            id = {"1, -1", "1, 8"},
            expect = ACCEPTABLE,
            desc = "The writer found no slot, or wrote after the read.")
    @Outcome(expect = FORBIDDEN, desc = "The writer overwrote a slot that was being read.")
    public static class SlotReuse extends Ends {
        public SlotReuse() {
            while (writer.hasFreeSlot()) {
                writer.write(7, ONES, 0, Long.BYTES);
            }
            reader.poll();
        }

        @Actor
        public void write(JJ_Result result) {
            result.r2 = writer.hasFreeSlot() ? writer.write(8, TWOS, 0, Long.BYTES) : -1;
        }

        @Actor
        public void release(JJ_Result result) {
            result.r1 = lastWord();
            reader.release();
        }
    }

    @JCStressTest
    @State
    @Outcome(
            id = {"0, 0", "0, 1", "9, 1"},
            expect = ACCEPTABLE,
            desc = "The reader got the old bytes, or was warned.")
    @Outcome(expect = FORBIDDEN, desc = "The reader trusted memory that the writer had reused.")
    public static class Revocation extends Ends {
        private long zeroCopyMemory;

        @Actor
        public void revoke() {
            writer.revoke();
            zeroCopyMemory = 9;
        }

        @Actor
        public void readInPlace(JJ_Result result) {
            result.r1 = zeroCopyMemory;
            result.r2 = reader.isRevoked() ? 1 : 0;
        }
    }
}
