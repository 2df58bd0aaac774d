package dev.ringway.ncclnet;

import dev.ringway.internal.support.Variables;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * How NCCL is told of a {@link Network}. NCCL takes a device to be no faster than its PCI link, so it has to learn that
 * one of several rails has several links.
 *
 * <p>From release 2.28 it works that out for the devices that it merges itself, so each card is offered alone and
 * {@code NCCL_NET_FORCE_MERGE} names the groups. An older release gets each group as one device, and a topology file
 * that widens the first card's link. The user's own variables and file always win.
 *
 * @param offered the devices that NCCL finds before it merges any
 * @param settings the values for those of NCCL's variables that the user has not set
 * @param file the XML for {@code NCCL_TOPO_FILE}, if NCCL needs any
 */
record Topology(List<Device> offered, SortedMap<String, String> settings, Optional<String> file) {
    private static final String FORCE_MERGE = "NCCL_NET_FORCE_MERGE";
    private static final String MERGE_LEVEL = "NCCL_NET_MERGE_LEVEL";

    /** The first table that has {@code makeVDevice}. */
    private static final int MERGES = 9;

    /** The first table whose releases add up the links of the cards that they merge. */
    private static final int WIDENS = 11;

    /** Plans for the NCCL that has loaded a version of the table. */
    static Topology plan(Network network, int version, Variables variables) {
        boolean userMerges = version >= MERGES && (variables.has(FORCE_MERGE) || variables.has(MERGE_LEVEL));
        boolean mayWriteFile = !network.machine().hasTopologyFile(variables);
        TopologyFile file = new TopologyFile(network.machine(), network.layout().tree());
        if (network.platform().traits().contains(Platform.Trait.SWITCH_PER_BUS)) {
            file.addSwitchPerBus(network.devices());
        }
        List<Device> offered = new ArrayList<>();
        List<String> groups = new ArrayList<>();
        for (Device device : network.devices()) {
            int rails = device.rails().size();
            // NCCL loses a device that it has merged from cards with no place on the PCI bus.
            boolean mergeable = version >= WIDENS && rails > 1 && (device.isOnPci() || mayWriteFile);
            if (rails <= DeviceProperties.maxMembers(version) && (userMerges || mergeable)) {
                offered.addAll(device.split());
                file.addVirtualCards(device);
                if (rails > 1) {
                    groups.add(device.name().replace('+', ','));
                }
            } else {
                offered.add(device);
                file.widen(device);
            }
        }
        SortedMap<String, String> settings = new TreeMap<>();
        if (!groups.isEmpty() && (!userMerges || variables.has("RINGWAY_OFI_DEVICES"))) {
            settings.put(FORCE_MERGE, String.join(";", groups));
        }
        if (version >= MERGES && !userMerges && offered.size() > 1) {
            // By default NCCL would also merge all virtual interfaces, and the ports of each card.
            settings.put(MERGE_LEVEL, "LOC");
        }
        settings.keySet().removeIf(variables::has);
        return new Topology(offered, settings, mayWriteFile ? file.toXml() : Optional.empty());
    }
}
