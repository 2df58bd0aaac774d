package dev.ringway.internal.dispatch;

import dev.ringway.Buffer;
import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.DataType;
import dev.ringway.internal.call.GroupCall;
import dev.ringway.spi.Work;
import java.util.Arrays;
import java.util.List;

/**
 * Compares the two ends of a stream-ordered message. The engine carries the message's sequence number, type and count
 * from the sender to the receiver, while the library carries its data. Owned by the driving thread.
 */
final class StreamMessageCheck implements Work {
    private final GroupCall call;
    private final int rank;
    private final long[] own;
    private final long[] carried;
    private final Work work;

    StreamMessageCheck(Router router, GroupCall call, long sequence) {
        this.call = call;
        this.rank = router.rank;
        this.own = new long[] {sequence, call.type().ordinal(), call.count()};
        this.carried = own.clone();
        // The type differs from the message's own, so an ordinary receive reports a mismatch instead of taking this as
        // data.
        DataType type = call.type() == DataType.UINT64 ? DataType.INT64 : DataType.UINT64;
        GroupCall message = new GroupCall();
        router.arguments.message(message, call.operation(), Buffer.of(carried, type), call.peer(), call.tag());
        this.work = router.start(message);
    }

    @Override
    public Progress advance() {
        Progress progress = work.advance();
        if (progress == Progress.DONE && !Arrays.equals(own, carried)) {
            throw new CollectiveException(
                    Reason.MISMATCH,
                    List.of(rank, call.peer()),
                    "rank " + rank + " is in " + call + " for stream-ordered message " + own[0] + " from rank "
                            + call.peer() + ", but the sender's is message " + carried[0] + ", of "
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
