package dev.ringway.internal.health.control;

import dev.ringway.internal.support.Host;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * The members of a job, by number. A group is a list of these numbers. Rows can be added but are never changed or
 * removed, so a number means the same incarnation for as long as the job lasts. Any thread may use it.
 */
public final class MemberTable {
    private final List<Member> rows;
    private final int self;

    /**
     * Makes a table.
     *
     * @param self the number of this process
     */
    public MemberTable(List<Member> members, int self) {
        this.rows = new CopyOnWriteArrayList<>(members);
        this.self = self;
    }

    /** Returns the table of a job whose only member is this process. */
    public static MemberTable alone() {
        InetSocketAddress nowhere = InetSocketAddress.createUnresolved("localhost", 0);
        return new MemberTable(List.of(new Member(nowhere, 0, new Host("", ""), 0, "", 1)), 0);
    }

    /** Adds a member, and returns its number. Every process must add the same members in the same order. */
    public synchronized int add(Member member) {
        rows.add(member);
        return rows.size() - 1;
    }

    public int self() {
        return self;
    }

    public int size() {
        return rows.size();
    }

    public Member get(int member) {
        return rows.get(member);
    }

    public Member own() {
        return rows.get(self);
    }

    public List<Member> all() {
        return List.copyOf(rows);
    }

    /** Returns whether a number, which may be any, is that of a given incarnation. */
    boolean holds(int member, long incarnation) {
        return member >= 0 && member < size() && get(member).incarnation() == incarnation;
    }
}
