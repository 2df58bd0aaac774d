package dev.ringway.internal.engine.plan;

import java.util.ArrayList;
import java.util.List;

/**
 * One rank's place in a tree, and the ways in which data and signals flow through one.
 *
 * @param parent the rank above, or -1 at the root
 * @param children the ranks below, the largest subtree first
 */
public record Tree(int parent, List<Integer> children) {
    /** Returns the binomial tree under a team's first member. A subtree is a run of the team. */
    public static Tree binomial(Team team) {
        List<Integer> children = new ArrayList<>();
        for (int distance = 1; distance < subtree(team.index(), team.size()); distance *= 2) {
            children.addFirst(team.ahead(distance));
        }
        return new Tree(team.index() == 0 ? -1 : team.ahead(-Integer.lowestOneBit(team.index())), children);
    }

    /** Returns the number of members in the binomial subtree under an index. */
    public static int subtree(int index, int size) {
        return index == 0 ? size : Math.min(Integer.lowestOneBit(index), size - index);
    }

    public boolean isRoot() {
        return parent < 0;
    }

    /**
     * Lets the root learn that all ranks are in the call, before it sends. The last round stays open. A root with one
     * child need not wait: that child has heard from everyone else, and learns of the root from the data.
     */
    public void report(PlanBuilder plan) {
        children.forEach(child -> plan.await(child, Step.Tiles.FIRST));
        if (!isRoot() || children.size() > 1) {
            plan.endRound();
        }
        if (!isRoot()) {
            plan.signal(parent, Step.Tiles.FIRST);
        }
    }

    /**
     * Lets all ranks learn that the root has heard from everyone, starting in the round that is open. A root with one
     * child need not wait, unless it alone knows the lengths to expect.
     */
    public void release(PlanBuilder plan) {
        if (!isRoot()) {
            plan.await(parent, Step.Tiles.LAST);
        }
        if (!isRoot() || children.size() > 1 || plan.shape().uneven()) {
            plan.endRound();
        }
        children.forEach(child -> plan.signal(child, Step.Tiles.LAST));
    }

    /** Passes data from the root to all, starting in the round that is open. */
    public void broadcastDown(PlanBuilder plan, Span data) {
        if (!isRoot()) {
            plan.receive(parent, data);
            plan.endRound();
        }
        children.forEach(child -> plan.send(child, data));
        plan.endRound();
    }

    /** Reduces towards the root, and returns where this rank's subtotal is. The last round stays open. */
    public Span reduceUp(PlanBuilder plan, Span source, Span subtotal) {
        Span sum = source;
        for (int child : children.reversed()) {
            plan.endRound();
            plan.receiveReduce(child, sum, subtotal);
            sum = subtotal;
        }
        if (!isRoot()) {
            plan.endRound();
            plan.send(parent, sum);
        }
        return sum;
    }
}
