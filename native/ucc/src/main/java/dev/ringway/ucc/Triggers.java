package dev.ringway.ucc;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ringway.natives.backend.TimedSteps;
import dev.ringway.spi.Accelerator;
import dev.ringway.spi.DeviceStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/**
 * Puts a team's collectives on GPU streams, through an execution engine for each. Owned by its {@link UccCommunicator}.
 */
final class Triggers {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    /** {@code cudaStreamLegacy} and {@code hipStreamLegacy}. */
    private static final long LEGACY_STREAM = 1;

    private final Team team;
    private final Map<Long, Long> engines = new HashMap<>();

    Triggers(Team team) {
        this.team = team;
    }

    /** Posts a request so that it starts after a stream's work so far, and holds up the stream's later work. */
    void post(long request, DeviceStream stream) {
        long engine = engines.computeIfAbsent(stream.handle(), _ -> create(stream));
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment event = Api.EVENT.allocate(arena);
            event.set(JAVA_INT, Api.EVENT.offset("ev_type"), Api.EVENT_COMPUTE_COMPLETE);
            event.set(JAVA_LONG, Api.EVENT.offset("req"), request);
            Ucc.check(
                    (int) Ucc.invoke("ucc_collective_triggered_post", "i(lp)", engine, event),
                    "ucc_collective_triggered_post");
            MemorySegment answer = arena.allocate(JAVA_LONG);
            TimedSteps.poll("putting a UCC collective on a stream", TIMEOUT, () -> isAnswered(engine, answer));
            Ucc.invoke("ucc_ee_ack_event", "i(ll)", engine, answer.get(JAVA_LONG, 0));
        }
    }

    private boolean isAnswered(long engine, MemorySegment answer) {
        if ((int) Ucc.invoke("ucc_ee_get_event", "i(lp)", engine, answer) == Api.OK) {
            return true;
        }
        Ucc.contextProgress(team.context());
        return false;
    }

    private long create(DeviceStream stream) {
        boolean cuda = stream.device().platform() == Accelerator.Platform.CUDA;
        // UCC treats a null stream as no stream, so the default stream is passed by its explicit handle.
        long handle = stream.handle() == 0 ? LEGACY_STREAM : stream.handle();
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment parameters = Api.EE_PARAMS.allocate(arena);
            parameters.set(JAVA_INT, Api.EE_PARAMS.offset("ee_type"), cuda ? Api.EE_CUDA_STREAM : Api.EE_ROCM_STREAM);
            parameters.set(JAVA_LONG, Api.EE_PARAMS.offset("ee_context"), handle);
            parameters.set(JAVA_LONG, Api.EE_PARAMS.offset("ee_context_size"), Long.BYTES);
            return Ucc.create("ucc_ee_create", "lp", team.handle(), parameters);
        }
    }

    void close() {
        engines.values().forEach(engine -> Ucc.invoke("ucc_ee_destroy", "i(l)", engine));
    }
}
