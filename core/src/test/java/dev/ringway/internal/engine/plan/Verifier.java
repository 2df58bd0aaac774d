package dev.ringway.internal.engine.plan;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.spi.Operation;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Runs all ranks' plans on symbols instead of numbers, with no buffering: a transfer happens only while both ends are
 * in its round. It fails unless sends match receives, no round races with itself, nobody deadlocks, each result has
 * exactly the right terms, ranks that share a result compute it alike, and no rank ends before all have started.
 */
final class Verifier {
    /**
     * The content of a block.
     *
     * @param terms the sum of a random number for each term, which tells any two multisets apart
     * @param tree a hash of how the terms were paired, whichever was on the left
     * @param order a hash of the pairing in which left and right count
     */
    private record Value(long terms, long tree, long order) {
        static Value of(int rank, int block) {
            long symbol = mix(mix(rank + 1L) + block);
            return new Value(symbol, symbol, symbol);
        }

        Value then(Value right) {
            return new Value(terms + right.terms, mix(tree + right.tree), mix(3 * order + right.order));
        }
    }

    private final class Rank {
        final int number;
        final Plan plan;
        final Value[][] memory;
        final BitSet heardOf = new BitSet();
        final Map<Integer, Step> sends = new HashMap<>();
        final Map<Integer, Step> receives = new HashMap<>();
        final Map<Integer, Value[]> outgoing = new HashMap<>();
        BitSet heardBeforeRound = heardOf;
        int round = -1;

        Rank(int number) {
            this.number = number;
            this.plan = algorithm.plan(shape, topology, number);
            assertThat(plan.scratchSlots()).as("scratch slots").isLessThanOrEqualTo(algorithm.scratchSlots(topology));
            this.memory = new Value[][] {new Value[blocks], new Value[blocks], new Value[plan.scratchSlots()]};
            heardOf.set(number);
            for (int block = 0; block < blocks; block++) {
                if (gives(number, block)) {
                    memory[placeOf(operation == Operation.BROADCAST ? Span.Place.OUT : Span.Place.IN)][block] =
                            Value.of(number, block);
                }
            }
        }

        Value[] read(Span span) {
            Value[] values = new Value[span.count()];
            Arrays.setAll(
                    values,
                    k -> requireNonNull(
                            memory[span.place().ordinal()][cell(span, k)], "a block is read before it is written"));
            return values;
        }

        void write(Step step, Value[] other) {
            Span target = step.target();
            require(other.length == target.count(), "a send and its receive differ in length");
            Value[] own = read(step.own());
            for (int k = 0; k < other.length; k++) {
                require(
                        target.place() == Span.Place.SCRATCH || gets(number, cell(target, k)),
                        "memory that the caller did not give is written");
                memory[target.place().ordinal()][cell(target, k)] =
                        own.length == 0 ? other[k] : step.otherFirst() ? other[k].then(own[k]) : own[k].then(other[k]);
            }
            require(target.count() == 0 || target.place() != Span.Place.IN || shape.inPlace(), "the input is written");
        }

        void beginRound() {
            Step[] steps = plan.round(++round);
            requireNoRace(steps);
            heardBeforeRound = (BitSet) heardOf.clone();
            for (Step step : steps) {
                if (step.kind() == Step.Kind.SEND) {
                    require(sends.put(step.peer(), step) == null, "a round sends twice to one peer");
                    outgoing.put(step.peer(), read(step.source()));
                } else if (step.receives()) {
                    require(receives.put(step.peer(), step) == null, "a round receives twice from one peer");
                } else {
                    write(step, read(step.source()));
                }
            }
        }
    }

    private final Algorithm algorithm;
    private final PlanShape shape;
    private final Operation operation;
    private final Topology topology;
    private final int blocks;
    private final boolean flat;

    Verifier(Algorithm algorithm, PlanShape shape, Topology topology) {
        this.algorithm = algorithm;
        this.shape = shape;
        this.operation = shape.operation();
        this.topology = topology;
        this.blocks = algorithm.blocks(topology);
        this.flat = !operation.cutsInput() && !operation.cutsOutput();
    }

    void verify() {
        List<Rank> ranks =
                IntStream.range(0, topology.size()).mapToObj(Rank::new).toList();
        ArrayDeque<Rank> ready = new ArrayDeque<>(ranks);
        while (!ready.isEmpty()) {
            Rank rank = ready.remove();
            while (rank.sends.isEmpty() && rank.receives.isEmpty() && rank.round + 1 < rank.plan.rounds()) {
                rank.beginRound();
                List.copyOf(rank.sends.keySet()).forEach(peer -> transfer(rank, ranks.get(peer), ready));
                List.copyOf(rank.receives.keySet()).forEach(peer -> transfer(ranks.get(peer), rank, ready));
            }
        }
        for (Rank rank : ranks) {
            require(
                    rank.sends.isEmpty() && rank.receives.isEmpty(),
                    "rank " + rank.number + " deadlocks in round " + rank.round);
            require(
                    rank.heardOf.cardinality() == ranks.size(),
                    "rank " + rank.number + " can end before all have started");
        }
        for (int block = 0; block < blocks; block++) {
            checkResults(ranks, block);
        }
    }

    private void transfer(Rank from, Rank to, Queue<Rank> ready) {
        if (from.sends.containsKey(to.number) && to.receives.containsKey(from.number)) {
            Step send = from.sends.remove(to.number);
            Step receive = to.receives.remove(from.number);
            require(send.tiles() == receive.tiles(), "a send and its receive run on different tiles");
            to.write(receive, from.outgoing.remove(to.number));
            // A send ends without the receiver when there is room, so only a receiver learns anything.
            to.heardOf.or(from.heardBeforeRound);
            Stream.of(from, to)
                    .filter(rank -> rank.sends.isEmpty() && rank.receives.isEmpty())
                    .forEach(ready::add);
        }
    }

    private void checkResults(List<Rank> ranks, int block) {
        Value[] prefix = new Value[ranks.size()];
        for (int rank = 0; operation.reduces() && rank < prefix.length; rank++) {
            prefix[rank] = rank == 0 ? Value.of(0, block) : prefix[rank - 1].then(Value.of(rank, block));
        }
        Value shared = null;
        for (Rank rank : ranks) {
            if (!gets(rank.number, block) || (operation == Operation.EXCLUSIVE_SCAN && rank.number == 0)) {
                continue;
            }
            Value expected = switch (operation) {
                case SCAN -> prefix[rank.number];
                case EXCLUSIVE_SCAN -> prefix[rank.number - 1];
                case BROADCAST, SCATTER -> Value.of(shape.root(), block);
                case GATHER, ALL_GATHER -> Value.of(block, block);
                case ALL_TO_ALL -> Value.of(block, rank.number);
                default -> prefix[prefix.length - 1];
            };
            Value actual = rank.memory[placeOf(Span.Place.OUT)][block];
            require(actual != null && actual.terms == expected.terms, "a result has the wrong terms");
            require(!algorithm.isOrdered() || actual.order == expected.order, "a result is not reduced in rank order");
            require(
                    operation != Operation.ALL_REDUCE || shared == null || actual.tree == shared.tree,
                    "ranks round a result differently");
            shared = actual;
        }
    }

    /** What a transfer writes, nothing else in its round may touch, save the send that is marked as its twin. */
    private void requireNoRace(Step[] steps) {
        Map<Integer, Integer> writers = new HashMap<>();
        for (int i = 0; i < steps.length; i++) {
            for (int k = 0; k < steps[i].target().count(); k++) {
                Integer other = writers.put(key(steps[i].target(), k), i);
                require(
                        other == null || !(steps[i].receives() || steps[other].receives()),
                        "a block is written twice in a round");
            }
        }
        for (int i = 0; i < steps.length; i++) {
            for (Span span : List.of(steps[i].source(), steps[i].own())) {
                for (int k = 0; k < span.count(); k++) {
                    int writer = writers.getOrDefault(key(span, k), i);
                    boolean bothLocal =
                            !steps[writer].receives() && !steps[i].receives() && steps[i].kind() != Step.Kind.SEND;
                    // A copy or a combine runs whole as the round opens, so it is done before any later step starts.
                    boolean doneFirst = i < writer && !steps[i].receives() && steps[i].kind() != Step.Kind.SEND;
                    require(
                            writer == i || steps[i].twin() == writer || bothLocal || doneFirst,
                            "a block is read in the round that writes it");
                }
            }
        }
    }

    private boolean gives(int rank, int block) {
        return switch (operation) {
            case BARRIER -> false;
            case BROADCAST, SCATTER -> rank == shape.root();
            default -> flat || operation.cutsInput() || block == rank;
        };
    }

    private boolean gets(int rank, int block) {
        return switch (operation) {
            case BARRIER -> false;
            case REDUCE, GATHER -> rank == shape.root();
            default -> flat || operation.cutsOutput() || block == rank;
        };
    }

    private int placeOf(Span.Place place) {
        return (!shape.inPlace() ? place : operation.cutsInput() ? Span.Place.IN : Span.Place.OUT).ordinal();
    }

    private int cell(Span span, int k) {
        return span.place() == Span.Place.SCRATCH ? span.slot() + k : (span.block() + k) % blocks;
    }

    private int key(Span span, int k) {
        return 3 * cell(span, k) + span.place().ordinal();
    }

    private static long mix(long value) {
        return new SplittableRandom(value).nextLong();
    }

    private void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new AssertionError(otherwise + ": " + algorithm + ", " + shape + ", " + topology.size() + " ranks on "
                    + topology.hosts().size() + " hosts");
        }
    }
}
