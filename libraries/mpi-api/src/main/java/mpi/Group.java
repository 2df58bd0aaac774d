package mpi;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** An ordered set of processes. No method communicates. */
public final class Group implements Freeable {
    /** A constant of MPJ Express, which has no use here. */
    public static final int EMPTY = 3;

    /** The world rank of this process, or {@code MPI.UNDEFINED} in a predefined group. */
    private final int self;

    /** The world rank of each member, or null for a null group. */
    private int @Nullable [] members;

    Group(int @Nullable [] members, int self) {
        this.members = members;
        this.self = self;
    }

    private int[] members() {
        if (members == null) {
            throw new MPIException(MPI.ERR_GROUP, "the group is null, or has been freed");
        }
        return members;
    }

    /** Returns the rank here of each member of another group, or {@code MPI.UNDEFINED}. */
    int[] ranksOf(Group other) {
        Map<Integer, Integer> ranks = new HashMap<>();
        for (int member : members()) {
            ranks.put(member, ranks.size());
        }
        return Arrays.stream(other.members())
                .map(member -> ranks.getOrDefault(member, MPI.UNDEFINED))
                .toArray();
    }

    /** Returns the members of this group that are in another, or those that are not. */
    private IntStream select(Group other, boolean common) {
        int[] there = other.ranksOf(this);
        return IntStream.range(0, there.length)
                .filter(rank -> (there[rank] != MPI.UNDEFINED) == common)
                .map(rank -> members()[rank]);
    }

    private int requireRank(int rank) {
        if (rank < 0 || rank >= getSize()) {
            throw new MPIException(MPI.ERR_RANK, "there is no rank " + rank + " in a group of " + getSize());
        }
        return rank;
    }

    private int[] expand(int[][] ranges) {
        IntStream.Builder ranks = IntStream.builder();
        for (int[] range : ranges) {
            if (range.length != 3 || range[2] == 0) {
                throw new MPIException(
                        MPI.ERR_ARG,
                        "a range is a first rank, a last rank and a stride, not " + Arrays.toString(range));
            }
            for (long rank = range[0]; range[2] > 0 ? rank <= range[1] : rank >= range[1]; rank += range[2]) {
                ranks.add(requireRank((int) rank));
            }
        }
        return ranks.build().toArray();
    }

    /** {@code MPI_Group_size}. */
    public int getSize() {
        return members().length;
    }

    /** {@return this process's rank, or {@code MPI.UNDEFINED} if it is no member} */
    public int getRank() {
        return IntStream.range(0, getSize())
                .filter(rank -> members()[rank] == self)
                .findFirst()
                .orElse(MPI.UNDEFINED);
    }

    /** {@code MPI_Group_free}. It does nothing to a predefined group. */
    @Override
    public void free() {
        if (self != MPI.UNDEFINED) {
            members = null;
        }
    }

    /** {@return whether this is the null group, or has been freed} */
    public boolean isNull() {
        return members == null;
    }

    /** {@code MPI_Group_translate_ranks}. */
    public static int[] translateRanks(Group group1, int[] ranks1, Group group2) {
        int[] there = group2.ranksOf(group1);
        return Arrays.stream(ranks1)
                .map(rank -> rank == MPI.PROC_NULL ? rank : there[group1.requireRank(rank)])
                .toArray();
    }

    /** {@code MPI_Group_compare}. */
    public static int compare(Group group1, Group group2) {
        if (Arrays.equals(group1.members(), group2.members())) {
            return MPI.IDENT;
        }
        return group1.getSize() == group2.getSize()
                        && group1.select(group2, false).findAny().isEmpty()
                ? MPI.SIMILAR
                : MPI.UNEQUAL;
    }

    /** {@code MPI_Group_union}. */
    public static Group union(Group group1, Group group2) {
        IntStream all = IntStream.concat(Arrays.stream(group1.members()), group2.select(group1, false));
        return new Group(all.toArray(), Math.max(group1.self, group2.self));
    }

    /** {@code MPI_Group_intersection}. */
    public static Group intersection(Group group1, Group group2) {
        return new Group(group1.select(group2, true).toArray(), Math.max(group1.self, group2.self));
    }

    /** {@code MPI_Group_difference}. */
    public static Group difference(Group group1, Group group2) {
        return new Group(group1.select(group2, false).toArray(), Math.max(group1.self, group2.self));
    }

    /** {@code MPI_Group_incl}. */
    public Group incl(int[] ranks) {
        if (Arrays.stream(ranks).distinct().count() < ranks.length) {
            throw new MPIException(MPI.ERR_RANK, "a rank comes twice in " + Arrays.toString(ranks));
        }
        return new Group(
                Arrays.stream(ranks).map(rank -> members()[requireRank(rank)]).toArray(), self);
    }

    /** {@code MPI_Group_excl}. */
    public Group excl(int[] ranks) {
        return difference(this, incl(ranks));
    }

    /** {@code MPI_Group_range_incl}. */
    public Group rangeIncl(int[][] ranges) {
        return incl(expand(ranges));
    }

    /** {@code MPI_Group_range_excl}. */
    public Group rangeExcl(int[][] ranges) {
        return excl(expand(ranges));
    }

    // The methods below are the dialect of MPJ Express.

    /** The same as {@link #getSize}. */
    public int Size() {
        return getSize();
    }

    /** The same as {@link #getRank}. */
    public int Rank() {
        return getRank();
    }

    /** The same as {@link #translateRanks}. */
    public static int[] Translate_ranks(Group group1, int[] ranks1, Group group2) {
        return translateRanks(group1, ranks1, group2);
    }

    /** The same as {@link #compare}. */
    public static int Compare(Group group1, Group group2) {
        return compare(group1, group2);
    }

    /** The same as {@link #union}. */
    public static Group Union(Group group1, Group group2) {
        return union(group1, group2);
    }

    /** The same as {@link #intersection}. */
    public static Group Intersection(Group group1, Group group2) {
        return intersection(group1, group2);
    }

    /** The same as {@link #difference}. */
    public static Group Difference(Group group1, Group group2) {
        return difference(group1, group2);
    }

    /** The same as {@link #incl}. */
    public Group Incl(int[] ranks) {
        return incl(ranks);
    }

    /** The same as {@link #excl}. */
    public Group Excl(int[] ranks) {
        return excl(ranks);
    }

    /** The same as {@link #rangeIncl}. */
    public Group Range_incl(int[][] ranges) {
        return rangeIncl(ranges);
    }

    /** The same as {@link #rangeExcl}. */
    public Group Range_excl(int[][] ranges) {
        return rangeExcl(ranges);
    }

    /** Does nothing. Programs for mpiJava call it to free a group. */
    @Override
    @SuppressWarnings({"removal", "Finalize"})
    public void finalize() {}
}
