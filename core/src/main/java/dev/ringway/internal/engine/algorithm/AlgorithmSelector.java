package dev.ringway.internal.engine.algorithm;

import static java.util.Objects.requireNonNull;

import dev.ringway.internal.engine.plan.Algorithm;
import dev.ringway.internal.engine.plan.CostModel;
import dev.ringway.spi.Operation;
import java.util.List;

/** Chooses an algorithm from facts that are equal on all ranks. Immutable. */
public record AlgorithmSelector(CostModel costs, AlgorithmRules overrides) {
    /**
     * Returns the algorithm that a rule names if it can do the call, and otherwise the cheapest that can.
     *
     * @param bytes the size of the larger buffer
     * @param ordered whether it must reduce in rank order
     */
    public Algorithm choose(Operation operation, double bytes, boolean uneven, boolean ordered) {
        Algorithm best = overrides.find(operation, bytes);
        if (best != null && fits(best, uneven, ordered)) {
            return best;
        }
        double least = Double.POSITIVE_INFINITY;
        List<Algorithm> candidates = Algorithms.of(operation);
        for (int i = 0; i < candidates.size(); i++) {
            Algorithm candidate = candidates.get(i);
            double cost = fits(candidate, uneven, ordered) ? candidate.cost(costs, bytes) : Double.POSITIVE_INFINITY;
            // Equal costs may differ in their last bits, which must not make the choice flip from one size to the next.
            if (cost < least * (1 - 1e-9)) {
                least = cost;
                best = candidate;
            }
        }
        return requireNonNull(best);
    }

    private static boolean fits(Algorithm algorithm, boolean uneven, boolean ordered) {
        return (!uneven || algorithm.allowsUneven()) && (!ordered || algorithm.isOrdered());
    }
}
