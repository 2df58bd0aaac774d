package dev.ringway.internal.call;

import dev.ringway.DataType;
import dev.ringway.internal.support.net.WireReader;
import dev.ringway.internal.support.net.WireWriter;
import java.io.IOException;

/**
 * One call of one rank, as a trace shows it. Times are nanoseconds on that rank's clock.
 *
 * @param number its number among its group's collectives, 0 for a message, or -1 for a mark
 * @param bytes the size of its larger buffer
 * @param busyNanos the time that the rank spent outside any call since its previous collective
 * @param stalledNanos the time in which a message did not move
 * @param weight how many calls it stands for, which is 1 unless calls are being sampled
 */
public record TracedCall(
        long group,
        int groupSize,
        long number,
        String name,
        DataType type,
        long bytes,
        String backend,
        String algorithm,
        long start,
        long end,
        long busyNanos,
        long stalledNanos,
        int weight,
        boolean failed) {
    private static final long MARK = -1;

    /** Returns the record of a {@link dev.ringway.Mark}, which travels with the calls. */
    static TracedCall mark(String name, long start, long end, int weight) {
        return new TracedCall(0, 1, MARK, name, DataType.INT8, 0, "", "", start, end, 0, 0, weight, false);
    }

    public boolean isMark() {
        return number == MARK;
    }

    public void writeTo(WireWriter out) {
        out.put(group)
                .put(groupSize)
                .put(number)
                .put(name)
                .put(type.ordinal())
                .put(bytes)
                .put(backend)
                .put(algorithm);
        out.put(start).put(end).put(busyNanos).put(stalledNanos).put(weight).put(failed);
    }

    public static TracedCall readFrom(WireReader in) throws IOException {
        return new TracedCall(
                in.getLong(),
                in.getInt(),
                in.getLong(),
                in.getString(),
                in.getOneOf(DataType.values()),
                in.getLong(),
                in.getString(),
                in.getString(),
                in.getLong(),
                in.getLong(),
                in.getLong(),
                in.getLong(),
                in.getInt(),
                in.getBoolean());
    }
}
