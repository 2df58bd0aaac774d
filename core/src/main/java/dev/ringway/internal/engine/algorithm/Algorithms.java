package dev.ringway.internal.engine.algorithm;

import dev.ringway.internal.engine.algorithm.rooted.DirectReduce;
import dev.ringway.internal.engine.algorithm.rooted.Gather;
import dev.ringway.internal.engine.algorithm.rooted.Scatter;
import dev.ringway.internal.engine.algorithm.rooted.TreeBroadcast;
import dev.ringway.internal.engine.algorithm.rooted.TreeKind;
import dev.ringway.internal.engine.algorithm.rooted.TreeReduce;
import dev.ringway.internal.engine.algorithm.unrooted.BruckAllToAll;
import dev.ringway.internal.engine.algorithm.unrooted.Direct;
import dev.ringway.internal.engine.algorithm.unrooted.DirectAllReduce;
import dev.ringway.internal.engine.algorithm.unrooted.Dissemination;
import dev.ringway.internal.engine.algorithm.unrooted.HalvingDoubling;
import dev.ringway.internal.engine.algorithm.unrooted.Hierarchical;
import dev.ringway.internal.engine.algorithm.unrooted.PairwiseAllToAll;
import dev.ringway.internal.engine.algorithm.unrooted.Phases;
import dev.ringway.internal.engine.algorithm.unrooted.RecursiveDoubling;
import dev.ringway.internal.engine.algorithm.unrooted.Ring;
import dev.ringway.internal.engine.algorithm.unrooted.Scan;
import dev.ringway.internal.engine.plan.Algorithm;
import dev.ringway.spi.Operation;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * The list of all algorithms. A new algorithm needs only an entry here to be chosen, verified and put through
 * conformance.
 */
public final class Algorithms {
    private static final Map<Operation, List<Algorithm>> ALL = new EnumMap<>(Map.ofEntries(
            entry(
                    Operation.ALL_REDUCE,
                    new RecursiveDoubling(),
                    new HalvingDoubling(Phases.BOTH),
                    new Ring(Phases.BOTH),
                    new DirectAllReduce(),
                    new Direct(Phases.BOTH),
                    new Hierarchical(false),
                    new Hierarchical(true)),
            entry(
                    Operation.REDUCE_SCATTER,
                    new HalvingDoubling(Phases.REDUCE_SCATTER),
                    new Ring(Phases.REDUCE_SCATTER),
                    new Direct(Phases.REDUCE_SCATTER)),
            entry(
                    Operation.ALL_GATHER,
                    new HalvingDoubling(Phases.ALL_GATHER),
                    new Ring(Phases.ALL_GATHER),
                    new Direct(Phases.ALL_GATHER)),
            entry(
                    Operation.BROADCAST,
                    new TreeBroadcast(TreeKind.BINOMIAL),
                    new TreeBroadcast(TreeKind.CHAIN),
                    new TreeBroadcast(TreeKind.STAR)),
            entry(
                    Operation.REDUCE,
                    new TreeReduce(TreeKind.BINOMIAL),
                    new TreeReduce(TreeKind.CHAIN),
                    new DirectReduce()),
            entry(Operation.GATHER, new Gather(false), new Gather(true)),
            entry(Operation.SCATTER, new Scatter(false), new Scatter(true)),
            entry(Operation.ALL_TO_ALL, new PairwiseAllToAll(true), new PairwiseAllToAll(false), new BruckAllToAll()),
            entry(Operation.SCAN, new Scan(false), new Scan(true)),
            entry(Operation.EXCLUSIVE_SCAN, new Scan(false), new Scan(true)),
            entry(Operation.BARRIER, new Dissemination())));

    private Algorithms() {}

    /** Returns the algorithms for a collective. Among equal costs the first wins. */
    public static List<Algorithm> of(Operation operation) {
        return ALL.getOrDefault(operation, List.of());
    }

    private static Map.Entry<Operation, List<Algorithm>> entry(Operation operation, Algorithm... algorithms) {
        return Map.entry(operation, List.of(algorithms));
    }
}
