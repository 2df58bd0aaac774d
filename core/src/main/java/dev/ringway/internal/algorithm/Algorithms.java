package dev.ringway.internal.algorithm;

import dev.ringway.spi.Operation;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** The catalogue. A new algorithm needs only an entry here to be chosen, verified and put through conformance. */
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
