package dev.ringway.internal.health.control;

import dev.ringway.internal.support.Host;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The members of a job that this process knows, by number. A group is a list of these numbers. A founder's number is
 * its first rank. Late members are numbered as this process hears of them, so only incarnations travel between
 * processes. A number means the same incarnation for as long as the job lasts. Any thread may use it.
 */
public final class MemberTable {
    private final List<Member> rows;
    private final Map<Long, Integer> numbers = new HashMap<>();
    private final int founders;
    private final int self;

    /**
     * Makes a table.
     *
     * @param self the number of this process
     */
    public MemberTable(List<Member> members, int self) {
        this.rows = new ArrayList<>(members);
        this.founders = members.get(self).firstRank() == Member.LATE ? 0 : members.size();
        this.self = self;
        members.forEach(member -> numbers.put(member.incarnation(), numbers.size()));
    }

    /** Returns the table of a job whose only member is this process, which listens nowhere. */
    public static MemberTable alone() {
        InetSocketAddress nowhere = InetSocketAddress.createUnresolved("localhost", 0);
        return new MemberTable(List.of(new Member(nowhere, 0, 0, new Host("", ""), 0, "", 1)), 0);
    }

    /** Returns a member's number, after adding it if it is new. */
    public synchronized int numberOf(Member member) {
        return numbers.computeIfAbsent(member.incarnation(), _ -> {
            rows.add(member);
            return rows.size() - 1;
        });
    }

    /**
     * Adds or corrects the row of a member that another has told of, and returns its number.
     *
     * @param teller where the other was reached, which replaces a loopback address, as that means the other's host
     */
    public synchronized int put(Member member, @Nullable InetAddress teller) {
        int number = numberOf(member);
        if (number != self) {
            rows.set(number, teller == null ? member : member.seenVia(teller));
        }
        return number;
    }

    public int self() {
        return self;
    }

    /**
     * Returns how many members the job's first group had, or 0 if this process is late. They have the lowest numbers.
     */
    public int founders() {
        return founders;
    }

    public synchronized List<Member> all() {
        return List.copyOf(rows);
    }

    public synchronized Member get(int member) {
        return rows.get(member);
    }

    public List<Member> getAll(List<Integer> members) {
        return members.stream().map(this::get).toList();
    }

    public Member own() {
        return get(self);
    }
}
