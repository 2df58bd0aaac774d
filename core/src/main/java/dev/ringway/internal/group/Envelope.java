package dev.ringway.internal.group;

import dev.ringway.Buffer;
import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.DataType;
import dev.ringway.spi.Work;
import java.util.Arrays;
import java.util.List;

/**
 * What the engine carries beside a stream-ordered message, so that its two ends can be compared: the message's place
 * among those between the two ranks, its type and its count. Owned by whoever drives the group.
 */
final class Envelope implements Work {
    private final GroupCall call;
    private final int rank;
    private final long[] own;
    private final long[] carried;
    private final Work work;

    Envelope(DeviceRouter router, GroupCall call, long place) {
        this.call = call;
        this.rank = router.rank;
        this.own = new long[] {place, call.type.ordinal(), call.count};
        this.carried = own.clone();
        // Never the message's own type, so that an end which is not stream-ordered is a mismatch, not wrong data.
        DataType type = call.type == DataType.UINT64 ? DataType.INT64 : DataType.UINT64;
        GroupCall message = new GroupCall();
        router.arguments.message(message, call.operation, Buffer.of(carried, type), call.peer, call.tag);
        this.work = router.startOnHost(message);
    }

    @Override
    public Progress advance() {
        Progress progress = work.advance();
        if (progress == Progress.DONE && !Arrays.equals(own, carried)) {
            throw new CollectiveException(
                    Reason.MISMATCH,
                    List.of(rank, call.peer),
                    "rank " + rank + " is in " + call + " for stream-ordered message " + own[0] + " from rank "
                            + call.peer + ", but the sender's is message " + carried[0] + ", of "
                            + DataType.values()[Math.clamp(carried[1], 0, DataType.values().length - 1)] + " x "
                            + carried[2]
                            + "; such messages are received in order, with the type and count that were sent",
                    null);
        }
        return progress;
    }

    @Override
    public List<Integer> awaited() {
        return work.awaited();
    }
}
