package example;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ringway.DataType;
import dev.ringway.ReduceOp;
import dev.ringway.spi.Backend;
import dev.ringway.spi.Call;
import dev.ringway.spi.Operation;
import dev.ringway.spi.Work;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.List;

/**
 * A small back end for one host. Each rank pins its input on a board in shared memory, and reads everyone's. It does
 * allgathers and sums of floats that fit, and leaves the rest to the engine.
 *
 * <p>A rank's place is the number of its last notice, and then the notice. One place is enough, because Ringway starts
 * a collective only when all ranks have come to it, and so have finished reading the one before.
 */
final class NoticeBoard implements Backend, Work {
    private static final VarHandle NUMBER = JAVA_LONG.varHandle();
    private static final long HEADER_BYTES = 64;
    private static final long NOTICE_BYTES = 64 << 10;

    private final int rank;
    private final int size;
    private final MemorySegment board;
    private final Arena arena;

    private Call call;
    private long number;
    private int awaited;

    NoticeBoard(int rank, int size, MemorySegment board, Arena arena) {
        this.rank = rank;
        this.size = size;
        this.board = board;
        this.arena = arena;
    }

    static long bytesFor(int ranks) {
        return ranks * (HEADER_BYTES + NOTICE_BYTES);
    }

    /** Looks only at what is equal on all ranks. BOOL is left out, as a {@code boolean[]} has no segment. */
    @Override
    public boolean supports(Call offered) {
        boolean gathers =
                offered.operation() == Operation.ALL_GATHER && !offered.isUneven() && offered.type() != DataType.BOOL;
        boolean sums = offered.operation() == Operation.ALL_REDUCE
                && offered.type() == DataType.FLOAT32
                && offered.op().kind() == ReduceOp.Kind.SUM;
        return (gathers || sums) && offered.count() * offered.type().byteSize() <= NOTICE_BYTES;
    }

    @Override
    public Work start(Call started) {
        call = started;
        awaited = 0;
        notice(rank).copyFrom(call.in().segment());
        NUMBER.setRelease(board, bytesFor(rank), ++number);
        return this;
    }

    /** Never waits: the group calls it again, and sees to time-outs and lost ranks meanwhile. */
    @Override
    public Progress advance() {
        while (awaited < size && (long) NUMBER.getAcquire(board, bytesFor(awaited)) == number) {
            awaited++;
        }
        if (awaited < size) {
            return Progress.STALLED;
        }
        MemorySegment out = call.out().segment();
        for (int from = 0; from < size; from++) {
            MemorySegment notice = notice(from);
            if (call.operation() == Operation.ALL_GATHER || from == 0) {
                out.asSlice(from * notice.byteSize()).copyFrom(notice);
            } else {
                add(notice, out);
            }
        }
        return Progress.DONE;
    }

    /** The caller's memory may be on the heap or off it, and need not be aligned. */
    private static void add(MemorySegment terms, MemorySegment sums) {
        for (long at = 0; at < terms.byteSize(); at += Float.BYTES) {
            sums.set(JAVA_FLOAT_UNALIGNED, at, sums.get(JAVA_FLOAT_UNALIGNED, at) + terms.get(JAVA_FLOAT, at));
        }
    }

    private MemorySegment notice(int owner) {
        return board.asSlice(
                bytesFor(owner) + HEADER_BYTES, call.count() * call.type().byteSize());
    }

    @Override
    public List<Integer> awaited() {
        return List.of(awaited);
    }

    /** Has nothing to stop: only {@link #advance} touches a caller's memory. */
    @Override
    public void abort() {}

    @Override
    public void close() {
        arena.close();
    }
}
