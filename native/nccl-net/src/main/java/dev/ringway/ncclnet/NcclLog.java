package dev.ringway.ncclnet;

import dev.ringway.natives.C;
import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/**
 * NCCL's logger, so that {@code NCCL_DEBUG} and {@code NCCL_DEBUG_FILE} govern the plugin too. Any thread may use it.
 */
final class NcclLog {
    private static final int WARN = 2;
    private static final int INFO = 3;
    private static final long INIT_AND_NET = 0x11;
    private static final long EVERY_SUBSYSTEM = -1;
    private static final MethodHandle LOGGER = C.indirect("v(ilpipp)", Linker.Option.firstVariadicArg(5));

    private volatile long logger;

    /** Takes the function that {@code init} was given, which may be null. */
    void use(long function) {
        logger = function;
    }

    void warn(String message) {
        write(WARN, EVERY_SUBSYSTEM, message);
    }

    void info(String message) {
        write(INFO, INIT_AND_NET, message);
    }

    private void write(int level, long subsystems, String message) {
        long function = logger;
        if (function == 0) {
            return;
        }
        try (Arena arena = Arena.ofConfined()) {
            LOGGER.invokeExact(
                    MemorySegment.ofAddress(function),
                    level,
                    subsystems,
                    arena.allocateFrom("ringway"),
                    0,
                    arena.allocateFrom("NET/Ringway: %s"),
                    arena.allocateFrom(message));
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }
}
