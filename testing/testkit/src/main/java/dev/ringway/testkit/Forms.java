package dev.ringway.testkit;

import static java.util.Objects.requireNonNull;

import dev.ringway.AsyncCollectives;
import dev.ringway.Blocks;
import dev.ringway.Buffer;
import dev.ringway.Collectives;
import dev.ringway.ReduceOp;
import dev.ringway.Request;
import dev.ringway.spi.Operation;
import org.jspecify.annotations.Nullable;

/** Calls a collective by its operation. */
final class Forms {
    /** Everything that any collective takes. */
    record Arguments(
            Buffer in,
            Blocks inBlocks,
            Buffer out,
            Blocks outBlocks,
            @Nullable ReduceOp operator,
            int root) {
        ReduceOp op() {
            return requireNonNull(operator);
        }
    }

    private Forms() {}

    static void call(Collectives group, Operation operation, boolean uneven, Arguments a) {
        if (uneven) {
            switch (operation) {
                case ALL_GATHER -> group.allGather(a.in, a.out, a.outBlocks);
                case GATHER -> group.gather(a.in, a.out, a.outBlocks, a.root);
                case SCATTER -> group.scatter(a.in, a.inBlocks, a.out, a.root);
                case REDUCE_SCATTER -> group.reduceScatter(a.in, a.inBlocks, a.out, a.op());
                default -> group.allToAll(a.in, a.inBlocks, a.out, a.outBlocks);
            }
            return;
        }
        switch (operation) {
            case ALL_REDUCE -> group.allReduce(a.in, a.out, a.op());
            case REDUCE -> group.reduce(a.in, a.out, a.op(), a.root);
            case BROADCAST -> group.broadcast(a.out, a.root);
            case ALL_GATHER -> group.allGather(a.in, a.out);
            case GATHER -> group.gather(a.in, a.out, a.root);
            case SCATTER -> group.scatter(a.in, a.out, a.root);
            case REDUCE_SCATTER -> group.reduceScatter(a.in, a.out, a.op());
            case ALL_TO_ALL -> group.allToAll(a.in, a.out);
            case SCAN -> group.scan(a.in, a.out, a.op());
            case EXCLUSIVE_SCAN -> group.exclusiveScan(a.in, a.out, a.op());
            default -> group.barrier();
        }
    }

    static Request start(AsyncCollectives group, Operation operation, boolean uneven, Arguments a) {
        return switch (operation) {
            case ALL_REDUCE -> group.allReduce(a.in, a.out, a.op());
            case REDUCE -> group.reduce(a.in, a.out, a.op(), a.root);
            case BROADCAST -> group.broadcast(a.out, a.root);
            case ALL_GATHER -> uneven ? group.allGather(a.in, a.out, a.outBlocks) : group.allGather(a.in, a.out);
            case GATHER -> uneven ? group.gather(a.in, a.out, a.outBlocks, a.root) : group.gather(a.in, a.out, a.root);
            case SCATTER ->
                uneven ? group.scatter(a.in, a.inBlocks, a.out, a.root) : group.scatter(a.in, a.out, a.root);
            case REDUCE_SCATTER ->
                uneven
                        ? group.reduceScatter(a.in, a.inBlocks, a.out, a.op())
                        : group.reduceScatter(a.in, a.out, a.op());
            case ALL_TO_ALL ->
                uneven ? group.allToAll(a.in, a.inBlocks, a.out, a.outBlocks) : group.allToAll(a.in, a.out);
            case SCAN -> group.scan(a.in, a.out, a.op());
            case EXCLUSIVE_SCAN -> group.exclusiveScan(a.in, a.out, a.op());
            default -> group.barrier();
        };
    }
}
