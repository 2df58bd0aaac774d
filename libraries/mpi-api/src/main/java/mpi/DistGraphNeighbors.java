package mpi;

/** One rank's edges in a distributed graph. */
public final class DistGraphNeighbors {
    final int[] sources;
    final int[] destinations;
    private final int[] sourceWeights;
    private final int[] destinationWeights;
    private final boolean weighted;

    DistGraphNeighbors(
            int[] sources, int[] sourceWeights, int[] destinations, int[] destinationWeights, boolean weighted) {
        this.sources = sources;
        this.sourceWeights = sourceWeights;
        this.destinations = destinations;
        this.destinationWeights = destinationWeights;
        this.weighted = weighted;
    }

    /** {@return the number of edges that come to the rank} */
    public int getInDegree() {
        return sources.length;
    }

    /** {@return the number of edges that leave it} */
    public int getOutDegree() {
        return destinations.length;
    }

    /** {@return whether the graph was made with weights} */
    public boolean isWeighted() {
        return weighted;
    }

    /** {@return the rank that an incoming edge comes from} */
    public int getSource(int i) {
        return sources[i];
    }

    /** {@return the weight of an incoming edge} */
    public int getSourceWeight(int i) {
        return sourceWeights[i];
    }

    /** {@return the rank that an outgoing edge goes to} */
    public int getDestination(int i) {
        return destinations[i];
    }

    /** {@return the weight of an outgoing edge} */
    public int getDestinationWeight(int i) {
        return destinationWeights[i];
    }
}
