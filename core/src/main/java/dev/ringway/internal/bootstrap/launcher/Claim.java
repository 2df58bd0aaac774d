package dev.ringway.internal.bootstrap.launcher;

import dev.ringway.internal.support.Variables;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What one launcher's variables say of this process. */
record Claim(Launcher launcher, int rank, int size) {
    /**
     * Reads a launcher's variables, and throws {@link IllegalArgumentException} if they are half set or make no sense.
     */
    static Claim of(Launcher launcher, Variables variables) {
        if (!launcher.tellsSize && !variables.has(launcher.size)) {
            throw new IllegalArgumentException(
                    launcher.rank + " is set but WORLD_SIZE is not, and " + launcher.title
                            + " does not tell how many ranks there are; set WORLD_SIZE to their number, or WORLD_SIZE=1 to run alone");
        }
        int size = variables.require(launcher.size, launcher.rank, Variables.integer(1, Placement.MAX_RANKS));
        int first = launcher == Launcher.BLAUNCH ? 1 : 0;
        int rank = variables.require(launcher.rank, launcher.size, Variables.integer(first, Integer.MAX_VALUE)) - first;
        if (size == 1 && !launcher.tellsSize) {
            return new Claim(launcher, 0, 1);
        }
        if (rank >= size) {
            throw new IllegalArgumentException(launcher.rank + "=" + (rank + first) + " is not below " + launcher.size
                    + "=" + size + "; ranks count from 0");
        }
        return new Claim(launcher, rank, size);
    }

    /**
     * Returns whether another launcher's variables allow this rank and size. One that tells no size need only give the
     * same rank.
     */
    boolean agreesWith(Launcher other, Variables variables) {
        String ownRank = Integer.toString(other == Launcher.BLAUNCH ? rank + 1 : rank);
        return ownRank.equals(variables.get(other.rank))
                && (!other.tellsSize || Integer.toString(size).equals(variables.get(other.size)));
    }

    /** Returns a launcher's variables for a message, as in "RANK=1 and WORLD_SIZE=4". */
    static String evidence(Launcher launcher, Variables variables) {
        return Stream.of(launcher.rank, launcher.size)
                        .filter(variables::has)
                        .map(name -> name + "=" + variables.get(name))
                        .collect(Collectors.joining(" and "))
                + (launcher == Launcher.ENV ? "" : ", from " + launcher.title);
    }
}
