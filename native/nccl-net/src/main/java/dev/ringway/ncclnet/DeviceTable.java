package dev.ringway.ncclnet;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/**
 * The devices by NCCL's numbers: first those that are offered, then those that it has merged. Any thread may use it.
 */
final class DeviceTable {
    private final int offered;
    private final long host;
    private final int latencyMicros;
    private final List<DeviceProperties> entries = new ArrayList<>();
    private int count;

    DeviceTable(List<Device> devices, String hostId, int latencyMicros) {
        this.offered = devices.size();
        this.count = offered;
        this.host = UUID.nameUUIDFromBytes(hostId.getBytes(UTF_8)).getMostSignificantBits() << Byte.SIZE;
        this.latencyMicros = latencyMicros;
        devices.forEach(device -> entries.add(describe(device, List.of(entries.size()))));
    }

    /** Where NVLink spans hosts, NCCL takes cards of equal {@code guid} for one, so each host has its own. */
    private DeviceProperties describe(Device device, List<Integer> members) {
        return new DeviceProperties(device, members, host + members.getFirst(), latencyMicros);
    }

    /**
     * Counts only the offered devices again, as an NCCL that has loaded the plugin anew will merge them anew. One that
     * has kept the plugin does not, so the merged devices stay usable until others take their numbers.
     */
    synchronized void restart() {
        count = offered;
    }

    synchronized int count() {
        return count;
    }

    Device get(int index) {
        return properties(index).device();
    }

    synchronized DeviceProperties properties(int index) {
        if (index < 0 || index >= entries.size()) {
            throw new IllegalArgumentException("there is no device " + index + " among " + entries.size());
        }
        return entries.get(index);
    }

    /** Adds a device that has the rails of some offered ones, and returns its number. */
    synchronized int merge(List<Integer> members) {
        if (members.stream().anyMatch(member -> member >= offered)) {
            throw new IllegalArgumentException("only devices below " + offered + " can be merged, and not " + members);
        }
        DeviceProperties merged =
                describe(Device.merge(members.stream().map(this::get).toList()), members);
        if (count == entries.size()) {
            entries.add(merged);
        } else {
            entries.set(count, merged);
        }
        return count++;
    }
}
