package dev.ringway.ncclnet;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.ringway.natives.C;
import dev.ringway.natives.Libc;
import dev.ringway.ofi.connection.Endpoint;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Writes {@code ncclNetProperties}, whose layout differs with the version of the table. */
final class DeviceProperties {
    private static final int MAX_COMMS = 65_536;
    private static final short UNDEFINED = -1;

    /** NCCL keeps the pointers for as long as it likes. */
    private static final Map<String, Long> STRINGS = new ConcurrentHashMap<>();

    private DeviceProperties() {}

    static void write(int version, Device device, long address) {
        ByteBuffer out = ByteBuffer.allocate(128).order(ByteOrder.nativeOrder());
        out.putLong(intern(device.name()))
                .putLong(intern(device.pciPath()))
                .putLong(device.index()) // guid
                .putInt(device.pointers())
                .putInt(0); // regIsGlobal, which would oblige a send to be cut to fit its receive
        if (version >= 9) {
            out.putInt(0); // forceFlush
        }
        out.putInt(device.megabits())
                .putInt(0) // port
                .putFloat(0) // latency
                .putInt(MAX_COMMS)
                .putInt(1) // maxRecvs
                .putInt(0) // netDeviceType: the host drives it
                .putInt(0); // netDeviceVersion
        if (version >= 9) {
            long maxBytes = Endpoint.maxBytes(device.cards());
            out.putInt(1).putInt(device.index()); // vProps: it stands for itself alone
            out.position(version >= 12 ? 104 : 88).putLong(maxBytes).putLong(maxBytes);
        }
        if (version >= 11) {
            out.putInt(1); // maxMultiRequestSize
        }
        if (version >= 12) {
            out.putShort(UNDEFINED).putShort(UNDEFINED); // railId, planeId
        }
        MemorySegment.copy(out.array(), 0, C.MEMORY, JAVA_BYTE, address, out.position());
    }

    private static long intern(@Nullable String text) {
        return text == null ? 0 : STRINGS.computeIfAbsent(text, Libc::strdup);
    }
}
