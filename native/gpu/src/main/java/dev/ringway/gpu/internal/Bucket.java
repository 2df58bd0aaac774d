package dev.ringway.gpu.internal;

import dev.ringway.DataType;
import dev.ringway.ReduceOp;
import dev.ringway.gpu.GpuBuffer;
import dev.ringway.gpu.internal.binding.Api;
import dev.ringway.gpu.internal.binding.Symbol;
import dev.ringway.internal.spi.InternalCall;
import dev.ringway.spi.Call;
import dev.ringway.spi.Operation;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Short allreduces or broadcasts of one batch that travel as one call, because each call of the library costs a round
 * between the ranks. Which calls share a bucket depends only on facts that are equal on all ranks.
 */
record Bucket(List<Call> calls) {
    /** Past this length, a call is limited by its bytes and not by its latency. */
    private static final long MAX_PACKED_BYTES = 32 << 10;

    /** For fewer calls, the two kernels that copy cost more than they save. */
    private static final int MIN_CALLS = 4;

    private record Key(Operation operation, DataType type, ReduceOp.@Nullable Kind operator, int root) {}

    static List<Bucket> of(List<Call> batch) {
        Map<Key, List<Call>> alike = new LinkedHashMap<>();
        for (Call call : batch) {
            if (isPackable(call)) {
                ReduceOp op = call.op();
                alike.computeIfAbsent(
                                new Key(call.operation(), call.type(), op == null ? null : op.kind(), call.peer()),
                                _ -> new ArrayList<>())
                        .add(call);
            }
        }
        return alike.values().stream()
                .filter(calls -> calls.size() >= MIN_CALLS)
                .map(Bucket::new)
                .toList();
    }

    private static boolean isPackable(Call call) {
        ReduceOp op = call.op();
        return (call.operation() == Operation.ALL_REDUCE || call.operation() == Operation.BROADCAST)
                && call.count() * call.type().byteSize() <= MAX_PACKED_BYTES
                && (op == null || op.kind() != ReduceOp.Kind.SCALED_SUM)
                && InternalCall.of(call).bias() == null
                && InternalCall.of(call).options() == null;
    }

    static List<Call> callsOutside(List<Bucket> buckets, List<Call> batch) {
        Set<Call> packed = new HashSet<>();
        buckets.forEach(bucket -> packed.addAll(bucket.calls));
        return batch.stream().filter(call -> !packed.contains(call)).toList();
    }

    DataType type() {
        return calls.getFirst().type();
    }

    long count() {
        return calls.stream().mapToLong(Call::count).sum();
    }

    /** Makes the one call, in place on the packed elements. */
    int issue(GpuBuffer packed, long comm, long stream) {
        Call first = calls.getFirst();
        ReduceOp op = first.op();
        long address = packed.address();
        return op == null
                ? Api.rooted(
                        Symbol.BROADCAST,
                        address,
                        address,
                        packed.count() * type().byteSize(),
                        first.peer(),
                        comm,
                        stream,
                        null)
                : Api.allReduce(
                        address,
                        address,
                        Reductions.countOf(type(), packed.count()),
                        Reductions.typeOf(type()),
                        Reductions.opOf(type(), op),
                        comm,
                        stream,
                        null);
    }
}
