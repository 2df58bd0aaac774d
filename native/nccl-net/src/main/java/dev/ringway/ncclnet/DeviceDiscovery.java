package dev.ringway.ncclnet;

import dev.ringway.internal.support.Variables;
import dev.ringway.ofi.binding.Card;
import dev.ringway.ofi.binding.Cards;
import dev.ringway.ofi.binding.Libfabric;
import dev.ringway.ofi.binding.Memory;
import dev.ringway.ofi.connection.Timeouts;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Works out which devices to offer NCCL: which cards, which of them together, and with what memory. An instance is used
 * once.
 */
final class DeviceDiscovery {
    private final Vendor vendor;
    private final Variables variables;
    private final Timeouts timeouts;
    private final Consumer<String> notes;

    /** Makes a discovery that logs the reason for each choice. */
    DeviceDiscovery(Vendor vendor, Variables variables, Timeouts timeouts, Consumer<String> notes) {
        this.vendor = vendor;
        this.variables = variables;
        this.timeouts = timeouts;
        this.notes = notes;
    }

    List<Device> devices() {
        notes.accept(Libfabric.load(variables) + ", on Java " + Runtime.version() + " in "
                + System.getProperty("java.home"));
        CardLayout layout = CardLayout.of(variables, notes);
        boolean wanted = variables.parse("RINGWAY_PLUGIN_GPU_MEMORY", "true", Variables::flag);
        List<Card> claiming = wanted ? Cards.byProvider(true).getOrDefault(layout.provider(), List.of()) : List.of();
        List<Device> devices = new ArrayList<>();
        for (List<Card> cards : layout.devices()) {
            notes.accept("device " + devices.size() + " is " + layout.describe(cards));
            List<Card> twins = cards.stream()
                    .flatMap(
                            card -> claiming.stream().filter(twin -> twin.name().equals(card.name())))
                    .toList();
            int gpuPointers = 0;
            if (twins.size() == cards.size()) {
                gpuPointers = new GpuProbe(vendor, variables, timeouts, notes).pointersOf(twins);
            } else {
                notes.accept("it offers host memory only, as "
                        + (wanted ? "the provider does not reach GPUs" : "RINGWAY_PLUGIN_GPU_MEMORY says"));
            }
            devices.add(new Device(
                    devices.size(),
                    gpuPointers == 0 ? cards : twins,
                    layout.pciPath(cards.getFirst()),
                    cards.stream().mapToInt(CardLayout::megabitsOf).sum(),
                    Device.HOST | gpuPointers,
                    gpuPointers == 0 ? Memory.Kind.HOST : vendor.kind));
        }
        return devices;
    }
}
