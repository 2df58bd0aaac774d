package mpi;

/** A {@link GraphComm} in the dialect of MPJ Express. Every graph communicator is of this class. */
public final class Graphcomm extends GraphComm {
    Graphcomm() {}

    /** The same as {@link #getDims}. */
    public GraphParms Get() {
        return getDims();
    }

    /** The same as {@link #getNeighbors}. */
    public int[] Neighbours(int rank) {
        return getNeighbors(rank);
    }

    /** The same as {@link #map}. */
    public int Map(int[] index, int[] edges) {
        return map(index, edges);
    }
}
