package dev.ringway.ncclnet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import dev.ringway.internal.support.Variables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What Linux says of this machine in {@code /sys} and {@code /proc}. A container may hide any of it.
 *
 * @param root the folder that holds those two
 */
record Machine(Path root) {
    static final Machine LOCAL = new Machine(Path.of("/"));

    /** What NCCL takes for the width of a PCI link that does not report one. */
    private static final int DEFAULT_LANES = 16;

    /** Returns the name that the firmware gives the machine, such as {@code p5.48xlarge}, or an empty one. */
    String productName() {
        return read(root.resolve("sys/class/dmi/id/product_name"));
    }

    /** Returns a text that is equal for the processes that NCCL takes to be on one host. */
    String hostId(Variables variables) {
        return requireNonNullElse(
                variables.get("NCCL_HOSTID"),
                read(root.resolve("proc/sys/kernel/hostname")) + read(root.resolve("proc/sys/kernel/random/boot_id")));
    }

    /** Returns the real folder of a PCI device. Its root complex may lie at any depth, as it does under Hyper-V. */
    @Nullable
    Path pciFolder(String busId) {
        return resolve(root.resolve("sys/bus/pci/devices").resolve(busId));
    }

    /** Returns the folder of the PCI device behind a network interface, or null if the interface is virtual. */
    @Nullable
    Path pciFolderOfInterface(String name) {
        Path folder = resolve(root.resolve("sys/class/net").resolve(name).resolve("device"));
        while (folder != null && !isPciDevice(folder)) {
            folder = folder.getParent();
        }
        return folder;
    }

    static boolean isPciDevice(@Nullable Path folder) {
        return folder != null
                && String.valueOf(folder.getFileName()).matches("\\p{XDigit}{4,}(:\\p{XDigit}{2}){2}\\.[0-7]");
    }

    /** Returns the speed of a network interface, or 0 if it is unknown. */
    int megabitsOfInterface(String name) {
        return number(root.resolve("sys/class/net").resolve(name).resolve("speed"), 0);
    }

    /** Returns which of its physical card's functions an EFA device is. That is the last byte of its GUID. */
    int efaFunction(String domain) {
        String guid = read(root.resolve("sys/class/infiniband")
                .resolve(domain.replaceFirst("-rdm$", ""))
                .resolve("node_guid"));
        return guid.matches(".*\\p{XDigit}{2}") ? Integer.parseInt(guid.substring(guid.length() - 2), 16) : 0;
    }

    /** Returns the NUMA node of a PCI device, or -1 if it is unknown. */
    static int numaNode(@Nullable Path pciFolder) {
        return pciFolder == null ? -1 : number(pciFolder.resolve("numa_node"), -1);
    }

    /** Returns the width of the link above a PCI device, which is that of its narrower end. */
    static int lanes(Path pciFolder) {
        int lanes = Math.min(
                number(pciFolder.resolve("max_link_width"), 0), number(pciFolder.resolveSibling("max_link_width"), 0));
        return lanes == 0 ? DEFAULT_LANES : lanes;
    }

    /** Returns a fact about the first CPU, such as its {@code vendor_id}. */
    String cpu(String key, String otherwise) {
        Matcher line = Pattern.compile("(?m)^" + key + "\\s*: (\\w+)").matcher(read(root.resolve("proc/cpuinfo")));
        return line.find() ? line.group(1) : otherwise;
    }

    /** Returns whether NCCL will read a topology file that the user or the cloud has provided. */
    boolean hasTopologyFile(Variables variables) {
        return variables.has("NCCL_TOPO_FILE")
                || Files.exists(root.resolve("var/run/nvidia-topologyd/virtualTopology.xml"));
    }

    private static int number(Path file, int otherwise) {
        String text = read(file);
        return text.matches("[0-9]{1,9}") ? Integer.parseInt(text) : otherwise;
    }

    private static String read(Path file) {
        try {
            return Files.readString(file, ISO_8859_1).strip();
        } catch (IOException hidden) {
            return "";
        }
    }

    private static @Nullable Path resolve(Path link) {
        try {
            return link.toRealPath();
        } catch (IOException absent) {
            return null;
        }
    }
}
