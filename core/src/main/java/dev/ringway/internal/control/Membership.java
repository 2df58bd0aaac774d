package dev.ringway.internal.control;

import dev.ringway.internal.transport.Lanes;
import dev.ringway.internal.watch.Electorate;
import dev.ringway.internal.watch.Failure;
import dev.ringway.internal.watch.Journal;
import dev.ringway.internal.watch.Monitor;
import dev.ringway.internal.watch.Notice;
import dev.ringway.internal.watch.Post;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * A rank's place in one group of a {@link Node}: its monitor and its lanes. Any thread may call the public methods, which
 * hand their work to the control thread.
 */
public final class Membership {
    private final Node node;
    private final long id;
    private final List<Integer> members;
    private final Map<Integer, Integer> rankOfMember = new HashMap<>();
    private final int rank;
    private final int localRanks;
    private final Monitor monitor;
    private final LaneBroker broker;
    private final LongSupplier completedCalls;
    private final Supplier<List<String>> recentCalls;

    /**
     * What a membership needs to know of the calls made in its group.
     *
     * @param completed how many collectives have ended well
     * @param recent the last calls, oldest first
     */
    public record Calls(Journal journal, LongSupplier completed, Supplier<List<String>> recent) {}

    Membership(Node node, long id, List<Integer> members, Calls calls, Electorate electorate) {
        this.node = node;
        this.id = id;
        this.members = members;
        members.forEach(member -> rankOfMember.put(member, rankOfMember.size()));
        this.rank = rankOf(node.self);
        Member own = node.roster.get(node.self);
        this.localRanks = (int) members.stream()
                .map(node.roster::get)
                .filter(own::sharesHostWith)
                .count();
        this.monitor = new Monitor(rank, members.size(), new LinkPost(), calls.journal(), node.patience, electorate);
        this.broker = new LaneBroker(this, members.size(), node.switchboard, node.links, node.transports);
        this.completedCalls = calls.completed();
        this.recentCalls = calls.recent();
    }

    public long id() {
        return id;
    }

    public int rank() {
        return rank;
    }

    /** Returns a rank's number in the job's roster. */
    public int indexOf(int other) {
        return members.get(other);
    }

    public Monitor monitor() {
        return monitor;
    }

    public Lanes collectiveLanes() {
        return broker.lanes(0);
    }

    public Lanes messageLanes() {
        return broker.lanes(1);
    }

    /** Fails the group here at once, and on the other ranks soon. */
    public void fail(Failure failure) {
        monitor.latch(failure);
        execute(() -> monitor.fail(failure));
    }

    /** Runs a task on the monitor's thread. */
    public void execute(Runnable task) {
        node.switchboard.reactor().execute(task);
    }

    /** Leaves the group and closes its lanes. Bounded. */
    public void leave() {
        node.leave(this);
    }

    int size() {
        return members.size();
    }

    int localRanks() {
        return localRanks;
    }

    Member member(int other) {
        return node.roster.get(indexOf(other));
    }

    /** Returns a member's rank here, or -1. */
    int rankOf(int member) {
        return rankOfMember.getOrDefault(member, -1);
    }

    LaneBroker broker() {
        return broker;
    }

    List<Notice> sayBye() {
        return monitor.leave(completedCalls.getAsLong());
    }

    void inspect(Consumer<String> report) {
        monitor.inspect(lines -> report.accept("group " + Long.toHexString(id) + " of " + size() + " ranks" + lines
                + recentCalls.get().stream()
                        .map(call -> "\n    " + call)
                        .collect(Collectors.joining("", "\n  recent calls of rank " + rank + ":", ""))));
    }

    private final class LinkPost implements Post {
        @Override
        public void send(int to, Notice notice) {
            node.links.send(indexOf(to), new Message.Envelope(id, notice));
        }

        @Override
        public boolean isLinked(int other) {
            return node.links.isLinked(indexOf(other));
        }

        @Override
        public long now() {
            return System.nanoTime();
        }

        @Override
        public void schedule(long delayNanos, Runnable task) {
            node.switchboard.reactor().schedule(delayNanos, task);
        }
    }
}
