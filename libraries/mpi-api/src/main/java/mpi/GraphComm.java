package mpi;

/** A communicator whose ranks are the nodes of a graph, which every rank knows whole or which is distributed. */
public class GraphComm extends Intracomm {
    GraphComm() {}

    @Override
    public GraphComm clone() {
        return dup();
    }

    @Override
    public GraphComm dup() {
        return (GraphComm) super.dup();
    }

    @Override
    public GraphComm iDup() {
        return (GraphComm) super.iDup();
    }

    @Override
    public GraphComm dupWithInfo(Info hints) {
        return (GraphComm) super.dupWithInfo(hints);
    }

    private Topology.Graph graph() {
        if (topology() instanceof Topology.Graph graph) {
            return graph;
        }
        throw new MPIException(MPI.ERR_TOPOLOGY, "this graph is distributed; use getDistGraphNeighbors");
    }

    /** {@code MPI_Graph_get}. */
    public GraphParms getDims() {
        GraphParms parms = new GraphParms();
        parms.index = graph().index().clone();
        parms.edges = graph().edges().clone();
        return parms;
    }

    /** {@code MPI_Graph_neighbors}. */
    public int[] getNeighbors(int rank) {
        return graph().destinations(communicator().requireRank(rank, MPI.ERR_RANK));
    }

    /** {@code MPI_Dist_graph_neighbors}. */
    public DistGraphNeighbors getDistGraphNeighbors() {
        if (topology() instanceof Topology.DistributedGraph graph) {
            return graph.neighbors();
        }
        throw new MPIException(MPI.ERR_TOPOLOGY, "this graph is not distributed; use getNeighbors");
    }

    /** {@code MPI_Graph_map}. */
    public int map(int[] index, int[] edges) {
        return getRank() < Topology.Graph.of(index, edges, getSize()).index().length ? getRank() : MPI.UNDEFINED;
    }
}
