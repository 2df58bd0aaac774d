package dev.ringway.ofi.connection;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ringway.natives.C;

/**
 * A sender's record of one receive that it may fill. In a packet it is a row of longs: the capacity, and then the words
 * by which the {@link DataPath} finds the buffer.
 */
final class Grant {
    /** The message that it is for. */
    long number = -1;

    long capacity;
    final long[] target;

    Grant(int targetWords) {
        this.target = new long[targetWords];
    }

    static int bytesOf(int targetWords) {
        return (1 + targetWords) * Long.BYTES;
    }

    /** Writes a receive's row. */
    static void write(Transfer receive, long row) {
        C.MEMORY.set(JAVA_LONG, row, receive.bytes);
        receive.connection.endpoint.path.describe(receive, row + Long.BYTES);
    }

    void read(long messageNumber, long row) {
        number = messageNumber;
        capacity = C.MEMORY.get(JAVA_LONG, row);
        for (int i = 0; i < target.length; i++) {
            target[i] = C.MEMORY.get(JAVA_LONG, row + (1L + i) * Long.BYTES);
        }
    }
}
