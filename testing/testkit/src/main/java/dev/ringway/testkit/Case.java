package dev.ringway.testkit;

import dev.ringway.DataType;
import dev.ringway.ReduceOp;
import dev.ringway.spi.Operation;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * One collective call, equal on all ranks.
 *
 * @param count the elements in a block, or the most if they are uneven
 * @param seed decides the data, the root, the blocks, and each rank's memory, placement and form of call
 */
record Case(Operation operation, DataType type, ReduceOp.@Nullable Kind kind, int count, boolean uneven, long seed) {
    int root(int size) {
        return operation.isRooted() ? new SplittableRandom(seed).nextInt(size) : 0;
    }

    /** Returns how many elements one rank gives to another. A third of the uneven blocks are empty. */
    long count(int from, int to) {
        if (!uneven) {
            return count;
        }
        long pair = switch (operation) {
            case ALL_TO_ALL -> isSymmetric() ? Math.min(from, to) * 4099L + Math.max(from, to) : from * 4099L + to;
            case ALL_GATHER, GATHER -> from;
            default -> to;
        };
        SplittableRandom random = new SplittableRandom(seed * 31 + pair);
        return random.nextInt(3) == 0 ? 0 : random.nextInt(count + 1);
    }

    /** Returns whether each rank sends as much as it gets, as an all-to-all in place needs. */
    boolean isSymmetric() {
        return !uneven || seed % 2 == 0;
    }

    @Nullable
    ReduceOp op(int rank) {
        return kind == null ? null : op(kind, rank);
    }

    static ReduceOp op(ReduceOp.Kind kind, int rank) {
        return switch (kind) {
            case SUM -> ReduceOp.SUM;
            case PRODUCT -> ReduceOp.PRODUCT;
            case MIN -> ReduceOp.MIN;
            case MAX -> ReduceOp.MAX;
            case AVERAGE -> ReduceOp.AVERAGE;
            case AND -> ReduceOp.AND;
            case OR -> ReduceOp.OR;
            case XOR -> ReduceOp.XOR;
            case SCALED_SUM -> ReduceOp.scaledSum(Oracle.factor(rank));
            case USER_DEFINED -> Oracle.SKEW;
        };
    }
}
