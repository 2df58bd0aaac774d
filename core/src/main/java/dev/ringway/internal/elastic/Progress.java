package dev.ringway.internal.elastic;

import dev.ringway.internal.support.net.WireReader;
import dev.ringway.internal.support.net.WireWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;

/**
 * How far one rank has got, as it tells the others whenever the members change.
 *
 * @param steps how many steps its snapshot holds
 * @param goOn whether a step is to follow those
 * @param prepared whether it knows that every rank has finished the next step
 * @param preparedGoOn whether a step is to follow that one
 * @param failure why the job has to end, or nothing
 */
record Progress(Source source, long steps, boolean goOn, boolean prepared, boolean preparedGoOn, String failure) {
    /** Where a rank's snapshot comes from, from the worst to the best. */
    enum Source {
        /** It is late, and has none that counts. */
        NOWHERE,
        /** It is a founder, and has only its own initial state. */
        PROGRAM,
        JOB
    }

    byte[] toBytes() {
        return new WireWriter()
                .put(source.ordinal())
                .put(steps)
                .put(goOn)
                .put(prepared)
                .put(preparedGoOn)
                .put(failure)
                .toBytes();
    }

    static Progress of(byte[] bytes) {
        WireReader in = new WireReader(ByteBuffer.wrap(bytes));
        try {
            return new Progress(
                    in.getOneOf(Source.values()),
                    in.getLong(),
                    in.getBoolean(),
                    in.getBoolean(),
                    in.getBoolean(),
                    in.getString());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
