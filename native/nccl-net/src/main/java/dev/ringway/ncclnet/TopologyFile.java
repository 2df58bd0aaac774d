package dev.ringway.ncclnet;

import dev.ringway.natives.C;
import dev.ringway.natives.Libc;
import dev.ringway.ofi.binding.FabricException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.invoke.MethodHandle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Builds the XML that corrects NCCL's picture of a machine. It holds only the corrections, as NCCL fills in all other
 * devices and attributes from {@code /sys}. NCCL's parser takes no prolog, and one space between attributes.
 */
final class TopologyFile {
    private static final MethodHandle MEMFD_CREATE = Libc.function("memfd_create", "i(pi)");
    private static final int MFD_CLOEXEC = 1;

    private static final String SWITCH_CLASS = "0x060400";
    private static final String NETWORK_CLASS = "0x020000";

    /** The links of the machines whose switches are hidden, which their hypervisor does not report either. */
    private static final String HIDDEN_LINK_SPEED = "8 GT/s";

    private static final String VIRTUAL_LINK_SPEED = "32 GT/s";
    private static final int LANES = 16;

    private final Machine machine;
    private final PciTree tree;
    private final Element system = new Element("system").set("version", 1);
    private final Set<String> placed = new HashSet<>();
    private int invented;

    TopologyFile(Machine machine, PciTree tree) {
        this.machine = machine;
        this.tree = tree;
    }

    /** Puts the GPUs and cards of each bus that has both behind a switch, without which NCCL uses no GPUDirect. */
    void addSwitchPerBus(List<Device> devices) {
        List<String> cards = devices.stream()
                .flatMap(device -> device.rails().stream())
                .map(Nic::pciFolder)
                .filter(Objects::nonNull)
                .map(TopologyFile::busIdOf)
                .toList();
        Stream.concat(tree.gpus().stream().map(PciTree.Node::busId), cards.stream())
                .distinct()
                .collect(Collectors.groupingBy(
                        busId -> busId.substring(0, busId.lastIndexOf(':')), TreeMap::new, Collectors.toList()))
                .values()
                .stream()
                .filter(bus -> !cards.containsAll(bus) && bus.stream().anyMatch(cards::contains))
                .forEach(this::addSwitch);
    }

    private void addSwitch(List<String> busIds) {
        Element bridge = invent(cpuOf(busIds.getFirst()), SWITCH_CLASS, HIDDEN_LINK_SPEED, LANES);
        for (String busId : busIds) {
            bridge.child("pci", "busid", busId)
                    .set("link_speed", HIDDEN_LINK_SPEED)
                    .set("link_width", LANES);
            placed.add(busId);
        }
    }

    /** Gives the first card of a device, and the switches that only some of its cards use, the width of all. */
    void widen(Device device) {
        List<Path> cards = device.rails().stream()
                .map(Nic::pciFolder)
                .filter(Objects::nonNull)
                .distinct()
                .toList();
        if (cards.size() < 2 || !placed.add(busIdOf(cards.getFirst()))) {
            return;
        }
        Element parent = cpu(Machine.numaNode(cards.getFirst()));
        for (Path node : ncclPathTo(cards.getFirst())) {
            parent = parent.child("pci", "busid", busIdOf(node));
            int behind =
                    (int) cards.stream().filter(card -> card.startsWith(node)).count();
            if (behind < cards.size()) {
                parent.set("link_width", Machine.lanes(node) * cards.size() / behind);
            }
        }
    }

    /** Returns a device and its switches, from the top. NCCL has one node for a switch, which is its upstream port. */
    private static List<Path> ncclPathTo(Path device) {
        List<Path> path = new ArrayList<>();
        for (Path node = device; node != null && Machine.isPciDevice(node); ) {
            path.addFirst(node);
            Path port = node.getParent();
            node = port != null && Machine.isPciDevice(port) ? port.getParent() : null;
        }
        return path;
    }

    /** Makes the virtual cards of a device the ports of one PCI device, so that NCCL can merge them. */
    void addVirtualCards(Device device) {
        if (device.isOnPci()) {
            return;
        }
        Element cpu =
                tree.gpus().isEmpty() ? cpu(-1) : cpuOf(tree.gpus().getFirst().busId());
        // NCCL describes only the CPUs that it reaches from a real device.
        boolean arm = System.getProperty("os.arch").equals("aarch64");
        cpu.set("arch", arm ? "arm64" : "x86_64");
        if (!arm) {
            cpu.set("vendor", machine.cpu("vendor_id", "GenuineIntel"))
                    .set("familyid", machine.cpu("cpu family", "0"))
                    .set("modelid", machine.cpu("model", "0"));
        }
        Element ports = invent(cpu, NETWORK_CLASS, VIRTUAL_LINK_SPEED, LANES).add(new Element("nic"));
        device.rails().stream()
                .filter(rail -> rail.pciFolder() == null)
                .forEach(rail -> ports.child("net", "name", rail.name()));
    }

    /**
     * Adds a PCI device that does not exist. It has every attribute, or else NCCL would look for it in {@code /sys}.
     */
    private Element invent(Element parent, String pciClass, String linkSpeed, int lanes) {
        invented++;
        Element device = parent.child("pci", "busid", "ffff:%02x:00.0".formatted(invented));
        Stream.of("vendor", "device", "subsystem_vendor", "subsystem_device").forEach(id -> device.set(id, "0xffff"));
        return device.set("class", pciClass).set("link_speed", linkSpeed).set("link_width", lanes);
    }

    private Element cpuOf(String busId) {
        return cpu(Machine.numaNode(machine.pciFolder(busId)));
    }

    private Element cpu(int numaNode) {
        return system.child("cpu", "numaid", Integer.toString(numaNode));
    }

    private static String busIdOf(Path pciFolder) {
        return String.valueOf(pciFolder.getFileName());
    }

    /** Returns the file's text, unless there is nothing to correct. */
    Optional<String> toXml() {
        if (system.children.isEmpty()) {
            return Optional.empty();
        }
        // Before 2.27, NCCL takes a CPU that it adds itself to be on another host than those of the file.
        tree.gpus().forEach(gpu -> cpuOf(gpu.busId()));
        return Optional.of(system.toString());
    }

    /** Keeps a text in memory for as long as this process lives, and returns a path that its children can open too. */
    static String publish(String xml) {
        try (Arena arena = Arena.ofConfined()) {
            int descriptor = (int) MEMFD_CREATE.invokeExact(arena.allocateFrom("ringway-topology"), MFD_CLOEXEC);
            Path path = Path.of("/proc/self").toRealPath().resolve("fd/" + descriptor);
            return Files.writeString(path, xml).toString();
        } catch (IOException e) {
            throw new FabricException(
                    FabricException.Origin.HOST,
                    "cannot make a topology file (" + e + "); name one of your own in NCCL_TOPO_FILE");
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }

    private static final class Element {
        private final String tag;
        private final Map<String, String> attributes = new LinkedHashMap<>();
        private final List<Element> children = new ArrayList<>();

        Element(String tag) {
            this.tag = tag;
        }

        Element set(String name, Object value) {
            attributes.put(name, value.toString());
            return this;
        }

        Element add(Element child) {
            children.add(child);
            return child;
        }

        /** Finds the child that has some value for an attribute, or adds one. */
        Element child(String childTag, String key, String value) {
            return children.stream()
                    .filter(child -> value.equals(child.attributes.get(key)))
                    .findFirst()
                    .orElseGet(() -> add(new Element(childTag).set(key, value)));
        }

        @Override
        public String toString() {
            StringBuilder text = new StringBuilder("<" + tag);
            attributes.forEach((name, value) -> text.append(" " + name + "=\"" + value + "\""));
            String inner = children.stream().map(Element::toString).collect(Collectors.joining());
            return text + (inner.isEmpty() ? "/>\n" : ">\n" + inner.indent(2) + "</" + tag + ">\n");
        }
    }
}
