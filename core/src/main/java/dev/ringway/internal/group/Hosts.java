package dev.ringway.internal.group;

import dev.ringway.internal.algorithm.Costs;
import dev.ringway.internal.control.Member;
import dev.ringway.internal.launch.Settings;
import dev.ringway.internal.plan.Topology;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** What follows from the hosts that a job's ranks are on. Immutable, and equal on all ranks. */
final class Hosts {
    private final List<Member> roster;
    private final Set<String> crowded = new HashSet<>();

    Hosts(List<Member> roster) {
        this.roster = roster;
        roster.stream()
                .collect(Collectors.groupingBy(member -> member.host().id()))
                .forEach((host, members) -> {
                    // Ranks that are bound to the same CPUs share them, and ranks that are bound to others have their
                    // own.
                    Map<String, Integer> shares =
                            members.stream().collect(Collectors.toMap(Member::cpus, Member::processors, Math::max));
                    if (members.size()
                            > shares.values().stream()
                                    .mapToInt(Integer::intValue)
                                    .sum()) {
                        crowded.add(host);
                    }
                });
    }

    /** Returns whether a member's host has more ranks than CPUs for them. */
    boolean isCrowded(int member) {
        return crowded.contains(roster.get(member).host().id());
    }

    Topology topology(List<Integer> members) {
        return new Topology(
                members.stream().map(member -> roster.get(member).host().id()).toList());
    }

    Costs costs(List<Integer> members, Settings settings) {
        Costs.Link within =
                settings.transports().getFirst().equals("shm") ? Costs.Link.SHARED_MEMORY : Costs.Link.LOOPBACK_TCP;
        return new Costs(
                topology(members),
                members.stream().anyMatch(this::isCrowded) ? within.crowded() : within,
                Costs.Link.NETWORK);
    }
}
