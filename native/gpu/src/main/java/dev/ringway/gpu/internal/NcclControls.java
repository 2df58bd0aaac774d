package dev.ringway.gpu.internal;

import dev.ringway.gpu.GpuException;
import dev.ringway.gpu.internal.binding.Api;
import dev.ringway.gpu.internal.binding.Structs;
import dev.ringway.gpu.internal.binding.Symbol;
import dev.ringway.natives.Libc;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.function.LongFunction;

/** The calls that change a group's communicator or the library, beside collectives and registration. */
public final class NcclControls {
    private NcclControls() {}

    public static void setSuspended(NcclBackend backend, boolean suspended) {
        Api.require(suspended ? Symbol.SUSPEND : Symbol.RESUME);
        backend.setSuspended(suspended);
    }

    public static <T> T lend(NcclBackend backend, LongFunction<T> borrower) {
        backend.communicator.noteUnmonitoredWork();
        String what = "a call of its borrower";
        T result = backend.communicator.use(what, borrower);
        backend.communicator.perform(what, _ -> Api.SUCCESS);
        return result;
    }

    /** Returns a filled {@code ncclDevComm}. This is a collective. */
    public static MemorySegment createDeviceCommunicator(NcclBackend backend, String requirements) {
        Api.require(Symbol.DEVICE_COMM_CREATE);
        backend.requireUsable();
        Map<String, String> values = Structs.REQUIREMENTS.parse(requirements, Api.VERSION);
        if (!NcclQueries.properties(backend).deviceApi()) {
            throw new UnsupportedOperationException(Api.TITLE + " has no device API for these ranks. It needs GPUs that"
                    + " all reach each other's memory, or a network that GPUs can drive");
        }
        backend.communicator.noteUnmonitoredWork();
        MemorySegment made = Arena.ofAuto().allocate(Structs.OUTPUT_BYTES, 16);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment struct = Structs.REQUIREMENTS.allocate(arena, values, Api.VERSION);
            backend.communicator.perform(
                    Symbol.DEVICE_COMM_CREATE, comm -> Api.call(Symbol.DEVICE_COMM_CREATE, comm, struct, made));
        }
        return made;
    }

    public static void destroyDeviceCommunicator(NcclBackend backend, MemorySegment made) {
        if (backend.communicator.isRunning()) {
            backend.communicator.perform(
                    Symbol.DEVICE_COMM_DESTROY, comm -> Api.call(Symbol.DEVICE_COMM_DESTROY, comm, made));
        }
    }

    public static void setEncryption(String key) {
        Api.require(Symbol.SET_ENCRYPTION);
        try (Arena arena = Arena.ofConfined()) {
            // The header does not say whether the library copies the key.
            Map<String, String> values = Map.of("psk", Long.toString(Libc.strdup(key)));
            int result = Api.call(Symbol.SET_ENCRYPTION, Structs.ENCRYPTION.allocate(arena, values, Api.VERSION));
            if (result != Api.SUCCESS) {
                throw new GpuException(Symbol.SET_ENCRYPTION + " failed: " + Api.describe(result));
            }
        }
    }
}
