package dev.ringway.internal.group;

import dev.ringway.internal.config.Settings;
import dev.ringway.internal.engine.plan.CostModel;
import dev.ringway.internal.engine.plan.Topology;
import dev.ringway.internal.health.control.Member;
import dev.ringway.internal.health.control.MemberTable;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What follows from the hosts that a group's members are on. Every rank gets the same answers. Any thread may use it.
 */
final class HostLayout {
    private final MemberTable table;
    private final Set<String> oversubscribedHosts = new HashSet<>();

    HostLayout(MemberTable table, List<Integer> group) {
        this.table = table;
        table.getAll(group).stream()
                .collect(Collectors.groupingBy(member -> member.host().id()))
                .forEach((host, members) -> {
                    // Ranks that are bound to the same set of CPUs share it, so each distinct set counts once.
                    Map<String, Integer> cpuSets =
                            members.stream().collect(Collectors.toMap(Member::cpus, Member::processors, Math::max));
                    if (members.size()
                            > cpuSets.values().stream()
                                    .mapToInt(Integer::intValue)
                                    .sum()) {
                        oversubscribedHosts.add(host);
                    }
                });
    }

    /** Returns whether a member's host has more ranks than CPUs for them. */
    boolean isOversubscribed(int member) {
        return oversubscribedHosts.contains(table.get(member).host().id());
    }

    Topology topology(List<Integer> members) {
        return new Topology(
                members.stream().map(member -> table.get(member).host().id()).toList());
    }

    CostModel costs(List<Integer> members, Settings settings) {
        CostModel.Link within = settings.transports().getFirst().equals("shm")
                ? CostModel.Link.SHARED_MEMORY
                : CostModel.Link.LOOPBACK_TCP;
        return new CostModel(
                topology(members),
                members.stream().anyMatch(this::isOversubscribed) ? within.oversubscribed() : within,
                CostModel.Link.NETWORK);
    }
}
