package dev.ringway.torch;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.ringway.Blocks;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Reads the arguments of one call from Python, which are a row of 64-bit words. Owned by the calling thread. */
@SuppressWarnings("restricted")
final class Words {
    private static final MemorySegment MEMORY = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    private long address;

    Words(long address) {
        this.address = address;
    }

    long next() {
        long word = MEMORY.get(JAVA_LONG_UNALIGNED, address);
        address += Long.BYTES;
        return word;
    }

    int nextInt() {
        return Math.toIntExact(next());
    }

    <T> T nextOf(T[] constants) {
        return constants[nextInt()];
    }

    /** Reads an address and a length. */
    MemorySegment nextMemory() {
        return memory(next(), next());
    }

    static MemorySegment memory(long address, long bytes) {
        return MEMORY.asSlice(address, bytes);
    }

    byte[] nextBytes() {
        return nextMemory().toArray(JAVA_BYTE);
    }

    /** Reads the number of blocks and their counts, and returns null for none. */
    @Nullable
    Blocks nextBlocks() {
        long[] counts = new long[nextInt()];
        for (int i = 0; i < counts.length; i++) {
            counts[i] = next();
        }
        return counts.length == 0 ? null : Blocks.of(counts);
    }
}
