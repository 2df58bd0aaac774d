package mpi;

/** A rank's two partners in a shift along an axis. Past the edge of a grid, a partner is {@code MPI.PROC_NULL}. */
public final class ShiftParms {
    /** The rank to receive from, and the rank to send to. */
    public int rank_source, rank_dest;

    ShiftParms(int source, int dest) {
        this.rank_source = source;
        this.rank_dest = dest;
    }

    /** {@return the rank to receive from} */
    public int getRankSource() {
        return rank_source;
    }

    /** {@return the rank to send to} */
    public int getRankDest() {
        return rank_dest;
    }
}
