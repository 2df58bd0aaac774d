package dev.ringway.ncclnet;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.ringway.natives.C;
import dev.ringway.natives.Libc;
import dev.ringway.ofi.connection.Endpoint;
import dev.ringway.ofi.connection.ReceiveGroup;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * An {@code ncclNetProperties}, whose layout differs with the version of the table.
 *
 * @param members the numbers of the offered devices that it consists of
 */
record DeviceProperties(Device device, List<Integer> members, long guid, int latencyMicros) {
    private static final int MAX_COMMS = 65_536;
    private static final short UNDEFINED = -1;

    /** NCCL keeps the pointers for as long as it likes. */
    private static final Map<String, Long> STRINGS = new ConcurrentHashMap<>();

    /** Returns how many devices a version of the table can merge into one. */
    static int maxMembers(int version) {
        return version >= 12 ? 8 : 4;
    }

    void write(int version, long address) {
        ByteBuffer out = ByteBuffer.allocate(128).order(ByteOrder.nativeOrder());
        out.putLong(intern(device.name()))
                .putLong(intern(Objects.toString(device.rails().getFirst().pciFolder(), null)))
                .putLong(guid)
                .putInt(device.pointers());
        if (version >= 8) {
            // With regIsGlobal, NCCL up to 2.23 would expect a send to be cut to fit its receive. Later releases
            // register their users' buffers whatever it says.
            out.putInt(0);
        }
        if (version >= 9) {
            out.putInt(0); // forceFlush
        }
        out.putInt(device.megabits())
                .putInt(0) // port
                .putFloat(latencyMicros)
                .putInt(MAX_COMMS)
                .putInt(ReceiveGroup.MAX_SIZE);
        if (version >= 7) {
            out.putInt(0).putInt(0); // netDeviceType and netDeviceVersion: the host drives it
        }
        if (version >= 9) {
            long maxBytes = Endpoint.maxBytes(device.cards());
            out.putInt(members.size());
            members.forEach(out::putInt);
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
