package dev.ringway.internal.engine.plan;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Records the steps of one rank. An algorithm writes as if input and output were apart, and this class works out what
 * that means in place. Owned by one thread.
 */
public final class PlanBuilder {
    private final PlanShape shape;
    private final Topology topology;
    private final int rank;
    private final int blocks;
    private final List<Step[]> rounds = new ArrayList<>();
    private final List<Step> round = new ArrayList<>();
    private int scratchSlots;

    public PlanBuilder(PlanShape shape, Topology topology, int rank, int blocks) {
        this.shape = shape;
        this.topology = topology;
        this.rank = rank;
        this.blocks = blocks;
    }

    public PlanShape shape() {
        return shape;
    }

    public Topology topology() {
        return topology;
    }

    public int rank() {
        return rank;
    }

    public int size() {
        return topology.size();
    }

    public int root() {
        return shape.root();
    }

    /** Returns the rank that lies some way round the circle of all ranks from this one. */
    public int ahead(int distance) {
        return Math.floorMod(rank + distance, size());
    }

    public void send(int peer, Span source) {
        add(Step.Kind.SEND, peer, source, Span.NONE, Span.NONE, false, Step.Tiles.ALL);
    }

    public void receive(int peer, Span target) {
        add(Step.Kind.RECEIVE, peer, Span.NONE, Span.NONE, target, false, Step.Tiles.ALL);
    }

    /** Sets {@code target} to {@code own} combined with the peer's message, the lower rank's on the left. */
    public void receiveReduce(int peer, Span own, Span target) {
        add(Step.Kind.RECEIVE_REDUCE, peer, Span.NONE, own, target, peer < rank, Step.Tiles.ALL);
    }

    public void copy(Span source, Span target) {
        if (!resolve(source).equals(resolve(target))) {
            add(Step.Kind.COPY, rank, source, Span.NONE, target, false, Step.Tiles.ALL);
        }
    }

    /** Sets {@code target = left op right}, where {@code right} is in scratch memory. */
    public void combine(Span left, Span right, Span target) {
        add(Step.Kind.COMBINE, rank, right, left, target, false, Step.Tiles.ALL);
    }

    /** Sends an empty message. Like any other, it carries the call's signature. */
    public void signal(int peer, Step.Tiles tiles) {
        add(Step.Kind.SEND, peer, Span.NONE, Span.NONE, Span.NONE, false, tiles);
    }

    public void await(int peer, Step.Tiles tiles) {
        add(Step.Kind.RECEIVE, peer, Span.NONE, Span.NONE, Span.NONE, false, tiles);
    }

    /** Ends the round, unless it is empty. */
    public void endRound() {
        Map<Span, Integer> sends = new HashMap<>();
        for (int i = 0; i < round.size(); i++) {
            if (round.get(i).kind() == Step.Kind.SEND && round.get(i).source().count() > 0) {
                sends.put(round.get(i).source(), i);
            }
        }
        for (int i = 0; i < round.size(); i++) {
            Integer send = round.get(i).receives() ? sends.get(round.get(i).target()) : null;
            if (send != null) {
                round.set(i, round.get(i).withTwin(send));
                round.set(send, round.get(send).withTwin(i));
            }
        }
        if (!round.isEmpty()) {
            rounds.add(round.toArray(Step[]::new));
            round.clear();
        }
    }

    public Plan build() {
        endRound();
        return new Plan(rounds.toArray(Step[][]::new), blocks, scratchSlots);
    }

    private void add(
            Step.Kind kind, int peer, Span source, Span own, Span target, boolean otherFirst, Step.Tiles tiles) {
        round.add(new Step(kind, peer, resolve(source), resolve(own), resolve(target), otherFirst, tiles, -1));
        if (target.place() == Span.Place.SCRATCH) {
            scratchSlots = Math.max(scratchSlots, target.slot() + target.count());
        }
    }

    /** Gives each piece of memory one name. In place, that is its name in the larger of the two buffers. */
    private Span resolve(Span span) {
        Span.Place place = span.place();
        if (shape.inPlace() && place != Span.Place.SCRATCH) {
            place = shape.operation().cutsInput() ? Span.Place.IN : Span.Place.OUT;
        }
        int block = Math.floorMod(span.block(), blocks);
        return place == span.place() && block == span.block()
                ? span
                : new Span(place, block, span.count(), span.slot());
    }
}
