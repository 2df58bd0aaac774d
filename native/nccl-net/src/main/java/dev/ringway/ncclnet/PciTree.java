package dev.ringway.ncclnet;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The PCI devices of a machine, and how near they are to each other.
 *
 * @param nodes in the order of the bus
 */
record PciTree(List<Node> nodes) {
    /**
     * One PCI device.
     *
     * @param names what the kernel calls it, such as {@code eth0} or {@code mlx5_0}
     * @param ancestors the objects from the machine down to the device's parent, each by some number of its own
     * @param bridges the bus addresses of those among them that are PCI bridges
     */
    record Node(String busId, boolean isGpu, List<String> names, List<Long> ancestors, List<String> bridges) {
        private long sharedAncestors(Node other) {
            return ancestors.stream().filter(other.ancestors::contains).count();
        }

        boolean sharesSwitchWith(Node other) {
            return bridges.stream().anyMatch(other.bridges::contains);
        }
    }

    /** Finds a device by its address if that is known, or else by its name. */
    @Nullable
    Node find(@Nullable String busId, String name) {
        return nodes.stream()
                .filter(node -> busId != null ? node.busId.equals(busId) : node.names.contains(name))
                .findFirst()
                .orElse(null);
    }

    List<Node> gpus() {
        return nodes.stream().filter(Node::isGpu).toList();
    }

    /** Returns the GPUs that are nearest to a card. */
    List<Node> nearestGpus(Node card) {
        List<Node> gpus = gpus();
        long most = gpus.stream().mapToLong(card::sharedAncestors).max().orElse(0);
        return gpus.stream().filter(gpu -> card.sharedAncestors(gpu) == most).toList();
    }

    /**
     * Groups the cards of equal speed that share a PCI switch with a GPU. Where GPUs are equally near, they take turns.
     * Any other card stays alone.
     */
    <T> List<List<T>> group(List<T> cards, Function<T, @Nullable Node> place, ToIntFunction<T> speed, int maxRails) {
        record Key(Node gpu, int speed) {}
        List<List<T>> groups = new ArrayList<>();
        Map<Key, List<T>> filling = new HashMap<>();
        Map<Node, Integer> load = new HashMap<>();
        for (T card : cards) {
            Node node = place.apply(card);
            Optional<Node> gpu = node == null
                    ? Optional.empty()
                    : nearestGpus(node).stream()
                            .filter(node::sharesSwitchWith)
                            .min(Comparator.comparing(near -> load.getOrDefault(near, 0)));
            List<T> group = new ArrayList<>();
            if (gpu.isPresent()) {
                List<T> fresh = group;
                load.merge(gpu.get(), 1, Integer::sum);
                group = filling.compute(
                        new Key(gpu.get(), speed.applyAsInt(card)),
                        (_, old) -> old == null || old.size() == maxRails ? fresh : old);
            }
            if (group.isEmpty()) {
                groups.add(group);
            }
            group.add(card);
        }
        return groups;
    }
}
