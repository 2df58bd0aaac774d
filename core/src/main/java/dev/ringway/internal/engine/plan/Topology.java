package dev.ringway.internal.engine.plan;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Which ranks share a host. Immutable, and equal on all ranks. */
public final class Topology {
    private final int[] hostOf;
    private final List<List<Integer>> hosts;
    private final List<Integer> byHost;
    private final int largestHost;

    /** Makes a topology from a label for each rank's host. */
    public Topology(List<?> hostLabels) {
        Map<Object, List<Integer>> members = new LinkedHashMap<>();
        for (int rank = 0; rank < hostLabels.size(); rank++) {
            members.computeIfAbsent(hostLabels.get(rank), _ -> new ArrayList<>())
                    .add(rank);
        }
        hosts = members.values().stream().map(List::copyOf).toList();
        byHost = hosts.stream().flatMap(List::stream).toList();
        largestHost = hosts.stream().mapToInt(List::size).max().orElseThrow();
        hostOf = new int[hostLabels.size()];
        for (int host = 0; host < hosts.size(); host++) {
            for (int rank : hosts.get(host)) {
                hostOf[rank] = host;
            }
        }
    }

    public int size() {
        return hostOf.length;
    }

    /** Returns each host's ranks, ascending; the hosts come in the order of their lowest ranks. */
    public List<List<Integer>> hosts() {
        return hosts;
    }

    /** Returns the ranks on a rank's host, ascending. */
    public List<Integer> hostOf(int rank) {
        return hosts.get(hostOf[rank]);
    }

    /** Returns all ranks, with those of one host next to each other. */
    public List<Integer> byHost() {
        return byHost;
    }

    /** Returns the most ranks that a host has. */
    public int largestHost() {
        return largestHost;
    }
}
