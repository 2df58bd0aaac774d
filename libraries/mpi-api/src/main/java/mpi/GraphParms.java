package mpi;

/** The graph of a communicator. */
public final class GraphParms {
    /** For each rank, the number of its edges and those of the ranks below it. */
    public int[] index = {};

    /** The neighbours of each rank in turn. */
    public int[] edges = {};

    /** Makes an empty graph. */
    public GraphParms() {}

    /** {@return the number of nodes} */
    public int getIndexCount() {
        return index.length;
    }

    /** {@return an element of {@link #index}} */
    public int getIndex(int i) {
        return index[i];
    }

    /** {@return the number of edges} */
    public int getEdgeCount() {
        return edges.length;
    }

    /** {@return an element of {@link #edges}} */
    public int getEdge(int i) {
        return edges[i];
    }
}
