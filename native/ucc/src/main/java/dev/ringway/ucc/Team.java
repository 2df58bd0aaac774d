package dev.ringway.ucc;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ringway.internal.support.Log;
import dev.ringway.internal.support.Threads;
import dev.ringway.natives.Signals;
import dev.ringway.natives.Struct;
import dev.ringway.natives.backend.LibraryException;
import dev.ringway.natives.backend.TimedSteps;
import dev.ringway.spi.Accelerator;
import dev.ringway.spi.BackendContext;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** UCC's library handle, context and team for one rank of one group. Owned by the driving thread. */
final class Team {
    /** The oldest API whose structures are a prefix of those in {@link Api}. */
    static final int API_MAJOR = 1;

    static final int API_MINOR = 3;

    /** UCC copies as much of a structure as its own release has, which may be more than is known here. */
    static final long SPARE_BYTES = 256;

    private static final Duration CLOSING = Duration.ofSeconds(2);

    /** Guards UCC's components, which all library handles share and count without a lock. */
    private static final Object COMPONENTS = new Object();

    private @Nullable Accelerator device;

    /**
     * A library handle that is never used. The first handle decides whether the components' memory pools have locks,
     * which groups on different threads need. The group's own handle can then do without locks in UCX.
     */
    private long anchor;

    private long library;
    private long context;
    private long handle;

    private Team() {}

    /**
     * Makes a team. Every rank of the group calls this.
     *
     * @param wantsDevice whether to set it up for the rank's GPU too, if there is one and UCC was built for it
     * @param handlesErrors what {@link ErrorHandling#isWanted} has said
     */
    static Team create(BackendContext group, boolean wantsDevice, boolean handlesErrors) {
        Team team = new Team();
        try (Arena arena = Arena.ofConfined()) {
            OutOfBand.during(
                    group,
                    exchange -> Signals.keepDuring(() -> {
                        team.createLibrary(arena);
                        team.device = wantsDevice ? deviceOf(group) : null;
                        team.makeCurrent();
                        team.createContext(arena, handlesErrors ? null : exchange);
                        team.createTeam(arena, exchange, group);
                    }));
            return team;
        } catch (RuntimeException e) {
            // UCC cannot cancel the creation of a team.
            if (team.handle == 0) {
                team.close();
            }
            throw e;
        }
    }

    private static @Nullable Accelerator deviceOf(BackendContext group) {
        Accelerator device = Ucc.knows(Api.MEMORY_TYPE_CUDA) || Ucc.knows(Api.MEMORY_TYPE_ROCM) ? group.device() : null;
        return device != null && Ucc.knows(Api.memoryType(device)) ? device : null;
    }

    /** Makes the team's GPU, if it has one, this thread's. UCC's transports take whichever is current. */
    void makeCurrent() {
        if (device != null) {
            device.makeCurrent();
        }
    }

    @Nullable
    Accelerator device() {
        return device;
    }

    long context() {
        return context;
    }

    long handle() {
        return handle;
    }

    private static MemorySegment parameters(Arena arena, Struct struct, long mask) {
        MemorySegment parameters = arena.allocate(struct.size() + SPARE_BYTES, Long.BYTES);
        parameters.set(JAVA_LONG, struct.offset("mask"), mask);
        return parameters;
    }

    private void createLibrary(Arena arena) {
        synchronized (COMPONENTS) {
            anchor = initialise(arena, Api.THREAD_MULTIPLE);
            library = initialise(arena, Api.THREAD_SINGLE);
        }
    }

    private static long initialise(Arena arena, int threadMode) {
        MemorySegment parameters = parameters(arena, Api.LIB_PARAMS, Api.LIB_PARAM_FIELD_THREAD_MODE);
        parameters.set(JAVA_INT, Api.LIB_PARAMS.offset("thread_mode"), threadMode);
        long config = Ucc.create("ucc_lib_config_read", "ll", 0L, 0L);
        try {
            return Ucc.create("ucc_init_version", "iipl", API_MAJOR, API_MINOR, parameters, config);
        } finally {
            Ucc.invoke("ucc_lib_config_release", "v(l)", config);
        }
    }

    /** Without an exchange the context is this rank's alone, and the team finds the addresses of the others. */
    private void createContext(Arena arena, @Nullable OutOfBand exchange) {
        MemorySegment parameters = parameters(
                arena,
                Api.CONTEXT_PARAMS,
                Api.CONTEXT_PARAM_FIELD_TYPE | (exchange == null ? 0 : Api.CONTEXT_PARAM_FIELD_OOB));
        parameters.set(JAVA_INT, Api.CONTEXT_PARAMS.offset("type"), Api.CONTEXT_EXCLUSIVE);
        if (exchange != null) {
            exchange.describe(parameters.asSlice(Api.CONTEXT_PARAMS.offset("oob")));
        }
        long config = Ucc.create("ucc_context_config_read", "ll", library, 0L);
        try {
            // By default a context without collectives ignores 999 polls in 1,000, and the group's may be far apart.
            Ucc.invoke(
                    "ucc_context_config_modify",
                    "i(llpp)",
                    config,
                    0L,
                    arena.allocateFrom("THROTTLE_PROGRESS"),
                    arena.allocateFrom("0"));
            context = Ucc.create("ucc_context_create", "lpl", library, parameters, config);
        } finally {
            Ucc.invoke("ucc_context_config_release", "v(l)", config);
        }
    }

    private void createTeam(Arena arena, OutOfBand exchange, BackendContext group) {
        MemorySegment parameters = parameters(
                arena,
                Api.TEAM_PARAMS,
                Api.TEAM_PARAM_FIELD_EP | Api.TEAM_PARAM_FIELD_EP_RANGE | Api.TEAM_PARAM_FIELD_OOB);
        parameters.set(JAVA_LONG, Api.TEAM_PARAMS.offset("ep"), group.rank());
        parameters.set(JAVA_INT, Api.TEAM_PARAMS.offset("ep_range"), Api.COLLECTIVE_EP_RANGE_CONTIG);
        exchange.describe(parameters.asSlice(Api.TEAM_PARAMS.offset("oob")));
        handle = Ucc.create("ucc_team_create_post", "pip", arena.allocateFrom(JAVA_LONG, context), 1, parameters);
        TimedSteps.poll("making a UCC team", group, () -> {
            Ucc.contextProgress(context);
            return Ucc.step("ucc_team_create_test", handle) == Api.OK;
        });
    }

    /**
     * Frees everything on another thread. That thread is left running if UCX waits for a busy rank, as it does over
     * TCP.
     */
    void close() {
        try {
            TimedSteps.run(
                    "closing UCC",
                    CLOSING,
                    task -> Threads.daemon("ringway-ucc-close").start(task),
                    this::destroy);
        } catch (LibraryException e) {
            Log.debug("a UCC context outlasts its group", e);
        }
    }

    private Team destroy() {
        makeCurrent();
        if (handle != 0) {
            TimedSteps.poll("ending a UCC team", CLOSING, () -> {
                Ucc.contextProgress(context);
                return Ucc.step("ucc_team_destroy", handle) == Api.OK;
            });
        }
        if (context != 0) {
            Ucc.step("ucc_context_destroy", context);
        }
        synchronized (COMPONENTS) {
            LongStream.of(library, anchor).filter(made -> made != 0).forEach(made -> Ucc.step("ucc_finalize", made));
        }
        return this;
    }
}
