package dev.ringway.arrays;

import dev.ringway.Blocks;
import dev.ringway.arrays.internal.compute.StridedCopy;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Fills an array on each rank with a box of another array, wherever that lies. Immutable. */
final class Redistribution {
    private final Layout source;
    private final StridedCopy ownCopy;
    private final boolean communicates;
    private final @Nullable Exchange exchange;
    private final Blocks received;
    private final StridedCopy[] unpacking;
    private final Layout inbox;

    /** Plans a move between two layouts of one array. */
    static Redistribution between(Layout source, Layout target) {
        if (!source.replicated().equals(target.replicated())) {
            throw LayoutMismatch.of("redistributing keeps the type, shape and workspace", "from", source, "to", target);
        }
        return new Redistribution(source, target::block);
    }

    /** Plans for the box that each rank wants. */
    Redistribution(Layout source, IntFunction<Box> wanted) {
        int size = source.workspace().size();
        Box target = wanted.apply(source.workspace().rank());
        this.source = source;
        this.ownCopy = source.ownBlock().intersect(target).copy(target, 0, source.ownBlock(), 0);
        this.communicates = IntStream.range(0, size)
                .anyMatch(
                        rank -> wanted.apply(rank).intersect(source.block(rank)).count()
                                < wanted.apply(rank).count());
        boolean allWantAll =
                IntStream.range(0, size).allMatch(rank -> wanted.apply(rank).count() == source.count());
        this.exchange = communicates && !allWantAll ? new Exchange(source, wanted) : null;
        List<Box> pieces = exchange != null
                ? exchange.arriving()
                : IntStream.range(0, communicates ? size : 0)
                        .mapToObj(source::block)
                        .toList();
        boolean direct = pieces.stream().allMatch(piece -> piece.isRunOf(target));
        this.received = direct ? Exchange.runsOf(pieces, target) : Exchange.packed(pieces);
        this.inbox = source.staging(direct ? 0 : received.extent());
        this.unpacking = IntStream.range(0, direct ? 0 : size)
                .mapToObj(peer -> pieces.get(peer).copy(target, 0, pieces.get(peer), received.offset(peer)))
                .toArray(StridedCopy[]::new);
    }

    /** Copies from x to y. Collective. */
    void run(DistributedArray x, DistributedArray y) {
        if (!communicates || exchange != null) {
            source.kernels().copy(y.address(), x.address(), ownCopy);
        }
        if (communicates && unpacking.length == 0) {
            receive(x, y);
        } else if (communicates) {
            try (DistributedArray packed = source.workspace().scratch().borrow(inbox)) {
                receive(x, packed);
                for (StridedCopy copy : unpacking) {
                    source.kernels().copy(y.address(), packed.address(), copy);
                }
            }
        }
    }

    private void receive(DistributedArray x, DistributedArray into) {
        if (exchange != null) {
            exchange.run(x, into, received);
        } else {
            source.workspace().collectives().allGather(x.local(), into.local(), received);
        }
    }

    /** Copies from x to a new array, and keeps no temporary ones, which may be as large. Collective. */
    DistributedArray runOnce(DistributedArray x, Layout target) {
        DistributedArray y = target.zeros();
        run(x, y);
        source.workspace().scratch().clear(inbox);
        if (exchange != null) {
            source.workspace().scratch().clear(exchange.outbox());
        }
        return y;
    }
}
