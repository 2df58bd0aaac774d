package dev.ringway.internal.dispatch;

import static java.util.Objects.requireNonNull;

import dev.ringway.DataType;
import dev.ringway.ReduceOp;
import dev.ringway.internal.call.GroupCall;
import dev.ringway.internal.kernel.Reducer;
import dev.ringway.internal.kernel.Widener;
import dev.ringway.internal.memory.HostBuffer;
import dev.ringway.spi.Work;
import java.lang.foreign.Arena;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Ends a host allreduce by combining its result with this rank's bias. Owned by the driving thread. */
final class BiasFold implements Work, AutoCloseable {
    private static final long CHUNK_ELEMENTS = 4096;

    private final Arena arena = Arena.ofShared();
    private final Reducer reducer = new Reducer(arena);
    private final Widener widener = new Widener();
    private final HostBuffer result = HostBuffer.allocate(arena, CHUNK_ELEMENTS * Float.BYTES);
    private final HostBuffer term = HostBuffer.allocate(arena, CHUNK_ELEMENTS * DataType.COMPLEX128.byteSize());

    private @Nullable GroupCall call;
    private @Nullable Work reduction;

    Work after(Work started, GroupCall biased) {
        reduction = started;
        call = biased;
        return this;
    }

    @Override
    public Progress advance() {
        Progress progress = requireNonNull(reduction).advance();
        if (progress == Progress.DONE) {
            fold(requireNonNull(call));
        }
        return progress;
    }

    private void fold(GroupCall biased) {
        HostBuffer out = (HostBuffer) requireNonNull(biased.out());
        HostBuffer bias = (HostBuffer) requireNonNull(biased.bias());
        ReduceOp op = requireNonNull(biased.op());
        DataType type = biased.type();
        boolean widens = op.combiner() == null && Widener.isNarrow(type);
        boolean sums = op.kind() == ReduceOp.Kind.AVERAGE || op.kind() == ReduceOp.Kind.SCALED_SUM;
        ReduceOp folding = sums ? ReduceOp.SUM : op;
        for (long done = 0; done < biased.count(); done += CHUNK_ELEMENTS) {
            long count = Math.min(CHUNK_ELEMENTS, biased.count() - done);
            long at = done * type.byteSize();
            if (widens) {
                widener.widen(type, out, at, result, 0, count);
                widener.widen(type, bias, at, term, 0, count);
                reducer.reduce(DataType.FLOAT32, folding, result, 0, result, 0, term, 0, count * Float.BYTES, false);
                widener.narrow(type, result, 0, out, at, count);
            } else {
                bias.copyTo(at, term, 0, count * type.byteSize());
                reducer.reduce(type, folding, out, at, out, at, term, 0, count * type.byteSize(), false);
            }
        }
    }

    @Override
    public List<Integer> awaited() {
        return requireNonNull(reduction).awaited();
    }

    @Override
    public void close() {
        arena.close();
    }
}
