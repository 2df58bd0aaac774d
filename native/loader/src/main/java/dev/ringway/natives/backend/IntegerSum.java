package dev.ringway.natives.backend;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ringway.DataType;
import dev.ringway.natives.C;
import dev.ringway.natives.Libc;
import dev.ringway.spi.Operation;

/** An allreduce of one integer from each rank, run by the library. Owned by the driving thread. */
final class IntegerSum {
    private final long memory = Libc.calloc(2 * Long.BYTES);
    private final NativeArguments sum = new NativeArguments();

    IntegerSum() {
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
