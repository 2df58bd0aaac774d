package dev.ringway.natives.backend;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ringway.DataType;
import dev.ringway.natives.C;
import dev.ringway.natives.Libc;
import dev.ringway.spi.Operation;

/** A sum of one integer from each rank, made by the library. Owned by whoever drives the group. */
final class Tally {
    private final long memory = Libc.calloc(2 * Long.BYTES);
    private final Posting sum = new Posting();

    Tally() {
        sum.operation = Operation.ALL_REDUCE;
        sum.type = DataType.INT64;
        sum.count = 1;
        sum.in = memory;
        sum.out = memory + Long.BYTES;
    }

    /** Starts the sum, and returns its request. */
    long post(Communicator communicator, long term) {
        C.MEMORY.set(JAVA_LONG, sum.in, term);
        return communicator.post(sum);
    }

    long result() {
        return C.MEMORY.get(JAVA_LONG, sum.out);
    }

    void free() {
        Libc.free(memory);
    }
}
