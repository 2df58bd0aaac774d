package dev.ringway.ncclnet;

import static java.util.Objects.requireNonNullElseGet;

import dev.ringway.internal.support.Variables;
import dev.ringway.ofi.binding.Card;
import dev.ringway.ofi.binding.Cards;
import dev.ringway.ofi.binding.Fabric;
import dev.ringway.ofi.binding.Memory;
import dev.ringway.ofi.binding.Protocol;
import dev.ringway.ofi.binding.Rail;
import dev.ringway.ofi.connection.Timeouts;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The devices of this machine as the plugin would use them: which cards, which of them together, by which protocol and
 * with what memory. {@link Topology} decides how NCCL is told of them.
 *
 * @param product the machine's name, by which the platform was chosen
 */
record Network(Machine machine, String product, Platform platform, CardLayout layout, List<Device> devices) {
    /**
     * Inspects the machine, and opens its cards to try them. libfabric has to be loaded.
     *
     * @param driver is asked for the GPU's driver only if a card claims to reach GPUs
     */
    static Network discover(Variables variables, Machine machine, Supplier<Vendor> driver, Consumer<String> notes) {
        CardLayout layout = CardLayout.of(variables, machine, notes);
        List<Card> first = cardsOf(layout.devices().getFirst());
        String product = requireNonNullElseGet(variables.get("RINGWAY_PLUGIN_PLATFORM"), machine::productName);
        Platform platform = Platform.of(product, first.getFirst().fabric());
        Protocol protocol = Protocol.requested(variables).orElseGet(() -> bestProtocol(first, platform, notes));
        GpuProbe probe = variables.parse("RINGWAY_PLUGIN_GPU_MEMORY", "true", Variables::flag)
                ? new GpuProbe(driver, Timeouts.of(variables))
                : null;
        List<Device> devices = layout.devices().stream()
                .map(rails -> deviceOf(rails, protocol, probe))
                .toList();
        return new Network(machine, product, platform, layout, devices);
    }

    private static Protocol bestProtocol(List<Card> cards, Platform platform, Consumer<String> notes) {
        boolean wantsWrites =
                platform.protocol() == null ? platform.fabric().favoursWrites() : platform.protocol() == Protocol.WRITE;
        if (!wantsWrites) {
            return Protocol.TAGGED;
        }
        List<Card> writers = Cards.serving(cards, Protocol.WRITE, false);
        if (writers.isEmpty()) {
            notes.accept("the protocol is tagged, as the provider has no writes with immediate data; update libfabric");
            return Protocol.TAGGED;
        }
        try (Rail rail = new Rail(writers.getFirst(), Memory.Kind.HOST)) {
            if (rail.emulatesWrites()) {
                notes.accept("the protocol is tagged, as the provider only emulates writes on these cards");
                return Protocol.TAGGED;
            }
        }
        return Protocol.WRITE;
    }

    private static Device deviceOf(List<Nic> rails, Protocol protocol, @Nullable GpuProbe probe) {
        List<Card> forHost = Cards.require(cardsOf(rails), protocol);
        List<Card> forGpus = probe == null ? List.of() : Cards.serving(forHost, protocol, true);
        GpuDirect gpuDirect = probe == null
                ? GpuDirect.off("RINGWAY_PLUGIN_GPU_MEMORY says so")
                : forGpus.isEmpty() ? GpuDirect.off(whyNoGpus(forHost.getFirst())) : probe.test(forGpus);
        List<Card> cards = gpuDirect.isOn() ? forGpus : forHost;
        return new Device(
                IntStream.range(0, rails.size())
                        .mapToObj(i -> rails.get(i).as(cards.get(i)))
                        .toList(),
                gpuDirect);
    }

    private static String whyNoGpus(Card card) {
        return card.isInterface()
                ? "the kernel's IP stack cannot reach GPU memory; it takes an RDMA card, with a provider such as efa,"
                        + " verbs or cxi"
                : "the provider does not offer GPU memory (FI_HMEM); install a libfabric that was built with CUDA or"
                        + " ROCm, and the GPU's peer-memory or dmabuf support, and see what FI_LOG_LEVEL=info says";
    }

    private static List<Card> cardsOf(List<Nic> rails) {
        return rails.stream().map(Nic::card).toList();
    }

    /** Returns the values for those of NCCL's variables that the user has not set. */
    SortedMap<String, String> settings(Variables variables) {
        SortedMap<String, String> settings = new TreeMap<>(platform.settings());
        String protocols = safeNcclProtocols();
        if (protocols != null) {
            settings.put("NCCL_PROTO", protocols);
        }
        settings.keySet().removeIf(variables::has);
        return settings;
    }

    /**
     * Returns a value for {@code NCCL_PROTO}, or null if all of NCCL's protocols are safe. Under LL the GPU watches a
     * flag in each 8 bytes of a buffer, and under LL128 in each 128, so those have to land whole.
     */
    private @Nullable String safeNcclProtocols() {
        if (devices.stream().allMatch(device -> device.gpuDirect().keepsBlocksWhole())) {
            return null;
        }
        // A copy by the CPU or by the kernel keeps no order, and neither does EFA unless it has promised to.
        boolean direct = devices.stream().allMatch(device -> device.gpuDirect().isOn());
        return direct && platform.fabric() != Fabric.EFA ? "^LL128" : "simple";
    }

    /** Returns a description for an operator, in lines. */
    List<String> describe(Variables variables) {
        List<String> lines = new ArrayList<>();
        if (!product.isEmpty()) {
            lines.add("the machine is \"" + product + "\"");
        }
        // The platform's switches or settings, or the user's, may make up for a card's distance from the GPUs.
        boolean placedByHand = platform.traits().contains(Platform.Trait.GPUDIRECT)
                || variables.has("NCCL_NET_GDR_LEVEL")
                || machine.hasTopologyFile(variables);
        for (int i = 0; i < devices.size(); i++) {
            Device device = devices.get(i);
            lines.add("device " + i + " is " + device);
            device.rails().forEach(rail -> lines.add("  " + layout.describe(rail)));
            lines.add("  " + device.gpuDirect().description());
            if (device.gpuDirect().isOn()
                    && !placedByHand
                    && layout.isFarFromGpus(device.rails().getFirst())) {
                lines.add("  it shares no PCI switch with a GPU, so NCCL may use GPUDirect only with"
                        + " NCCL_NET_GDR_LEVEL=PHB or SYS");
            }
        }
        return lines;
    }

    /** Returns what makes this machine slower than it was built to be. */
    List<String> warnings() {
        return devices.stream()
                .filter(device -> platform.traits().contains(Platform.Trait.GPUDIRECT)
                        && !device.gpuDirect().isOn())
                .limit(1)
                .map(device -> "a " + product + " is far slower without GPUDirect, and on " + device.name() + " "
                        + device.gpuDirect().description())
                .toList();
    }
}
