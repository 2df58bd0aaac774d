package dev.ringway.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ringway.Buffer;
import dev.ringway.Group;
import dev.ringway.ReduceOp;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Checks the calls that make groups, the shorthands, and that a bad argument leaves a group usable. */
final class GroupChecks {
    private GroupChecks() {}

    static void run(Group group, Consumer<Group> onEachNewGroup) {
        int rank = group.rank();
        int size = group.size();
        try {
            group.broadcast(Buffer.of(new int[1]), size);
            throw new AssertionError("a root that does not exist was accepted");
        } catch (IllegalArgumentException refused) {
            Conformance.require(size * (size - 1L) / 2, group.allReduce(rank, ReduceOp.SUM), "the sum of the ranks");
        }
        Conformance.require(size - 0.5, group.allReduce(rank + 0.5, ReduceOp.MAX), "the greatest double");
        byte[] last = group.broadcastBytes(rank == size - 1 ? name(rank).getBytes(UTF_8) : null, size - 1);
        Conformance.require(name(size - 1), new String(last, UTF_8), "the broadcast bytes");
        Conformance.require(
                IntStream.range(0, size).mapToObj(GroupChecks::name).toList(),
                group.allGatherBytes(name(rank).getBytes(UTF_8)).stream()
                        .map(bytes -> new String(bytes, UTF_8))
                        .toList(),
                "the gathered bytes");
        Group half;
        try (Group twin = group.duplicate()) {
            Conformance.require(rank, twin.rank(), "the rank in a duplicate");
            half = twin.split(rank % 2, -rank);
        }
        try (half) {
            Conformance.require((size - 1 - rank) / 2, half.rank(), "the rank after a split in reverse order");
            Conformance.require((size + 1 - rank % 2) / 2, half.size(), "the size after a split");
            onEachNewGroup.accept(half);
        }
    }

    private static String name(int rank) {
        return ("rank" + rank).repeat(rank);
    }
}
