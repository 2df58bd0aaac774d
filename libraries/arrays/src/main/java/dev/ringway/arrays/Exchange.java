package dev.ringway.arrays;

import dev.ringway.Blocks;
import dev.ringway.DataType;
import dev.ringway.arrays.internal.compute.Kernels;
import dev.ringway.arrays.internal.compute.Region;
import dev.ringway.arrays.internal.compute.StridedCopy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Moves regions of each rank's block of one array to regions of each rank's block of another, in one collective.
 * Regions whose elements are adjacent travel without being packed. Immutable.
 */
final class Exchange {
    /** How the regions travel between ranks. It is the same on all. */
    enum Traffic {
        NONE,
        ALL_TO_ALL,
        /** Each rank sends its whole block to all. */
        ALL_GATHER
    }

    /**
     * What a rank sends or receives.
     *
     * @param blocks where each peer's elements are: in the array if there are no copies, and else in a staging array
     */
    private record Side(Blocks blocks, List<StridedCopy> copies) {
        long staged() {
            return copies.isEmpty() ? 0 : blocks.extent();
        }
    }

    private final Workspace workspace;
    private final DataType type;
    private final Traffic traffic;
    private final List<StridedCopy> own;
    private final Side sent;
    private final Side received;

    /**
     * Plans from the regions that go to each rank and those that come from each, which the two list in the same order.
     *
     * @param adding whether what arrives is added to the target, whose regions may then overlap
     */
    Exchange(Layout layout, List<List<Region>> leaving, List<List<Region>> arriving, Traffic traffic, boolean adding) {
        this.workspace = layout.workspace();
        this.type = layout.type();
        this.traffic = traffic;
        int rank = workspace.rank();
        boolean gathers = traffic == Traffic.ALL_GATHER;
        this.own = IntStream.range(0, gathers ? 0 : leaving.get(rank).size())
                .mapToObj(i -> new StridedCopy(
                        arriving.get(rank).get(i), leaving.get(rank).get(i), adding))
                .toList();
        this.sent = side(gathers ? List.of() : without(rank, leaving), true, false);
        this.received = side(gathers ? arriving : without(rank, arriving), false, adding);
    }

    private static List<List<Region>> without(int rank, List<List<Region>> regions) {
        List<List<Region>> others = new ArrayList<>(regions);
        others.set(rank, List.of());
        return others;
    }

    private static Side side(List<List<Region>> byPeer, boolean sends, boolean adding) {
        long[] counts = byPeer.stream()
                .mapToLong(regions -> regions.stream().mapToLong(Region::count).sum())
                .toArray();
        long[] offsets = new long[counts.length];
        if (!adding && byPeer.stream().allMatch(Exchange::isOneRun)) {
            for (int peer = 0; peer < counts.length; peer++) {
                offsets[peer] =
                        counts[peer] == 0 ? 0 : byPeer.get(peer).getFirst().offset();
            }
            return new Side(Blocks.at(counts, offsets), List.of());
        }
        List<StridedCopy> copies = new ArrayList<>();
        // Peers that are sent the same regions share one packed copy of them.
        Map<List<Region>, Long> packedAt = new HashMap<>();
        long end = 0;
        for (int peer = 0; peer < counts.length; peer++) {
            Long earlier = sends ? packedAt.putIfAbsent(byPeer.get(peer), end) : null;
            offsets[peer] = earlier != null ? earlier : end;
            for (Region region : earlier != null ? List.<Region>of() : byPeer.get(peer)) {
                Region packed = region.packedAt(end);
                copies.add(sends ? new StridedCopy(packed, region, false) : new StridedCopy(region, packed, adding));
                end += region.count();
            }
        }
        return new Side(Blocks.at(counts, offsets), copies);
    }

    private static boolean isOneRun(List<Region> regions) {
        return regions.isEmpty() || regions.size() == 1 && regions.getFirst().isPacked();
    }

    /** Moves the regions of x to those of y, and leaves the rest of y as it is. Collective. */
    void run(DistributedArray x, DistributedArray y) {
        copy(own, y, x);
        if (traffic == Traffic.NONE) {
            return;
        }
        try (DistributedArray outbox =
                        sent.staged() == 0 ? null : workspace.scratch().staging(type, sent.staged());
                DistributedArray inbox =
                        received.staged() == 0 ? null : workspace.scratch().staging(type, received.staged())) {
            DistributedArray source = outbox != null ? outbox : x;
            DistributedArray target = inbox != null ? inbox : y;
            copy(sent.copies, source, x);
            if (traffic == Traffic.ALL_GATHER) {
                workspace.collectives().allGather(x.local(), target.local(), received.blocks);
            } else {
                workspace.collectives().allToAll(source.local(), sent.blocks, target.local(), received.blocks);
            }
            copy(received.copies, y, target);
        }
    }

    private static void copy(List<StridedCopy> copies, DistributedArray to, DistributedArray from) {
        Kernels kernels = to.kernels();
        for (int i = 0; i < copies.size(); i++) {
            kernels.copy(to.address(), from.address(), copies.get(i));
        }
    }

    /** Moves x to a new array, and keeps no temporary ones, which may be as large. Collective. */
    DistributedArray runOnce(DistributedArray x, Layout target) {
        DistributedArray y = target.zeros();
        run(x, y);
        if (sent.staged() + received.staged() > 0) {
            workspace.scratch().clearStaging();
        }
        return y;
    }
}
