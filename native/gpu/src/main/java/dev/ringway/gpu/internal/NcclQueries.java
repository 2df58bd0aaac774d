package dev.ringway.gpu.internal;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ringway.gpu.internal.binding.Api;
import dev.ringway.gpu.internal.binding.Structs;
import dev.ringway.gpu.internal.binding.Symbol;
import dev.ringway.gpu.nccl.Nccl;
import dev.ringway.natives.C;
import dev.ringway.natives.Struct;
import dev.ringway.spi.Call;
import dev.ringway.spi.DeviceStream;
import dev.ringway.spi.Operation;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Asks the library about one group's communicator, or about itself. */
public final class NcclQueries {
    private static final List<Operation> MODELLED = List.of(
            Operation.ALL_REDUCE,
            Operation.REDUCE,
            Operation.REDUCE_SCATTER,
            Operation.BROADCAST,
            Operation.ALL_GATHER);

    private NcclQueries() {}

    public static Nccl.Properties properties(NcclBackend backend) {
        Api.require(Symbol.PROPERTIES);
        Struct layout = Structs.PROPERTIES.layout(Api.VERSION);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment found = arena.allocate(Structs.OUTPUT_BYTES, Long.BYTES)
                    .copyFrom(Structs.PROPERTIES.allocate(arena, Map.of(), Api.VERSION));
            backend.communicator.perform(Symbol.PROPERTIES, comm -> Api.call(Symbol.PROPERTIES, comm, found));
            int[] team = backend.communicator.use("ncclTeamLsa", Api::loadStoreTeam);
            return new Nccl.Properties(
                    found.get(JAVA_INT, layout.offset("nvmlDev")),
                    found.get(JAVA_BYTE, layout.offset("deviceApiSupport")) != 0,
                    found.get(JAVA_BYTE, layout.offset("multimemSupport")) != 0,
                    found.get(JAVA_BYTE, layout.offset("hostRmaSupport")) != 0,
                    found.get(JAVA_INT, layout.offset("ginType")),
                    found.get(JAVA_INT, layout.offset("railedGinType")),
                    found.get(JAVA_INT, layout.offset("nLsaTeams")),
                    team[0],
                    team[1]);
        }
    }

    public static Nccl.MemoryUse memoryUse(NcclBackend backend) {
        Api.require(Symbol.MEMORY_STATISTIC);
        return new Nccl.MemoryUse(
                statistic(backend, Api.MEMORY_SUSPENDABLE),
                statistic(backend, Api.MEMORY_PERSISTENT),
                statistic(backend, Api.MEMORY_IS_SUSPENDED) != 0);
    }

    private static long statistic(NcclBackend backend, int which) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment value = arena.allocate(JAVA_LONG);
            backend.communicator.perform(
                    Symbol.MEMORY_STATISTIC, comm -> Api.call(Symbol.MEMORY_STATISTIC, comm, which, value));
            return value.get(JAVA_LONG, 0);
        }
    }

    /** Returns the sum of the model's times, as the library gives only that of the last call in a group. */
    public static Duration estimate(NcclBackend backend, List<Call> calls, DeviceStream stream) {
        Api.require(Symbol.GROUP_SIMULATE);
        backend.requireUsable();
        if (!backend.blocks()) {
            throw new UnsupportedOperationException(
                    "an estimate needs a communicator that is known to block, as any other would really run the calls");
        }
        for (Call call : calls) {
            if (!MODELLED.contains(call.operation()) || call.isUneven() || !backend.supportsOnDevice(call)) {
                throw new IllegalArgumentException(Api.TITLE + " has no model of " + call);
            }
            var _ = backend.admit(call);
        }
        // For one rank the library would copy the buffers, instead of planning a call.
        double micros = calls.stream()
                .filter(call -> call.count() > 0 && backend.communicator.context.size() > 1)
                .mapToDouble(call -> estimateMicros(backend, call, stream.handle()))
                .sum();
        return Duration.ofNanos(Math.round(micros * 1000));
    }

    private static double estimateMicros(NcclBackend backend, Call call, long stream) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment outcome = Structs.SIMULATION.allocate(arena, Map.of(), Api.VERSION);
            backend.communicator.perform(Symbol.GROUP_SIMULATE, comm -> {
                int result = Api.group(true);
                try {
                    result = CallTranslator.firstOf(result, backend.translator.issue(call, call.in(), comm, stream));
                } finally {
                    result = CallTranslator.firstOf(result, Api.call(Symbol.GROUP_SIMULATE, outcome));
                }
                return result;
            });
            return outcome.get(
                    JAVA_FLOAT, Structs.SIMULATION.layout(Api.VERSION).offset("estimatedTime"));
        }
    }

    public static Optional<String> parameter(String name) {
        Api.require(Symbol.PARAMETER);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment text = arena.allocate(JAVA_LONG);
            int result = Api.call(Symbol.PARAMETER, arena.allocateFrom(name), text, arena.allocate(JAVA_INT));
            return result == Api.SUCCESS ? Optional.of(C.string(text.get(JAVA_LONG, 0))) : Optional.empty();
        }
    }
}
