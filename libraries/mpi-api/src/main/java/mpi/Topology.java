package mpi;

import dev.ringway.RankGrid;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which ranks of a communicator are neighbours. Immutable. */
@SuppressWarnings("ArrayRecordComponent")
sealed interface Topology {
    /** Returns {@code MPI.CART}, {@code MPI.GRAPH} or {@code MPI.DIST_GRAPH}. */
    int kind();

    /** Returns the ranks that a rank sends to in a neighbour collective. */
    int[] destinations(int rank);

    /** Returns the ranks that it receives from. */
    default int[] sources(int rank) {
        return destinations(rank);
    }

    /**
     * Returns which source's block is at a place in the order of sending. It matters where a rank is two neighbours.
     */
    default int arrivalOrder(int place) {
        return place;
    }

    record Cartesian(RankGrid grid) implements Topology {
        @Override
        public int kind() {
            return MPI.CART;
        }

        int neighbor(int rank, int axis, int shift) {
            int found = grid.neighbour(rank, axis, shift);
            return found == dev.ringway.Group.NO_PEER ? MPI.PROC_NULL : found;
        }

        @Override
        public int[] destinations(int rank) {
            return IntStream.range(0, 2 * grid.dimensions())
                    .map(i -> neighbor(rank, i / 2, i % 2 == 0 ? -1 : 1))
                    .toArray();
        }

        /** What a rank sends downwards, which it sends first, arrives from above. */
        @Override
        public int arrivalOrder(int place) {
            return place ^ 1;
        }
    }

    record Graph(int[] index, int[] edges) implements Topology {
        /** Returns a graph that a program has given, or throws if it is malformed or has too many nodes. */
        static Graph of(int[] index, int[] edges, int ranks) {
            boolean sound = index.length <= ranks;
            for (int node = 0; sound && node < index.length; node++) {
                sound = index[node] >= (node == 0 ? 0 : index[node - 1]) && index[node] <= edges.length;
            }
            int[] used = Arrays.copyOf(edges, sound && index.length > 0 ? index[index.length - 1] : 0);
            if (!sound || Arrays.stream(used).anyMatch(node -> node < 0 || node >= index.length)) {
                throw new MPIException(
                        MPI.ERR_TOPOLOGY,
                        "the index " + Arrays.toString(index) + " and the edges " + Arrays.toString(edges)
                                + " are no graph on at most " + ranks + " ranks");
            }
            return new Graph(index.clone(), used);
        }

        @Override
        public int kind() {
            return MPI.GRAPH;
        }

        @Override
        public int[] destinations(int rank) {
            return Arrays.copyOfRange(edges, rank == 0 ? 0 : index[rank - 1], index[rank]);
        }
    }

    /** A graph of which each rank knows only its own edges. */
    record DistributedGraph(DistGraphNeighbors neighbors) implements Topology {
        /** Sends each edge that a rank has given to both of its ends. Every rank calls it. */
        static DistributedGraph distribute(
                Communicator on, int[] sources, int[] degrees, int[] destinations, int @Nullable [] weights) {
            int[] from = IntStream.range(0, sources.length)
                    .flatMap(i -> IntStream.range(0, Partition.perBlock(degrees, i + 1, "degrees")[i])
                            .map(_ -> on.requireRank(sources[i], MPI.ERR_RANK)))
                    .toArray();
            int[] to = Partition.perBlock(destinations, from.length, "destinations");
            int[] weight = weights == null ? new int[from.length] : Partition.perBlock(weights, from.length, "weights");
            List<ByteArrayOutputStream> outgoing =
                    Stream.generate(ByteArrayOutputStream::new).limit(on.size).toList();
            for (int i = 0; i < from.length; i++) {
                byte[] edge = ByteBuffer.allocate(3 * Integer.BYTES)
                        .putInt(from[i])
                        .putInt(on.requireRank(to[i], MPI.ERR_RANK))
                        .putInt(weight[i])
                        .array();
                IntStream.of(from[i], to[i])
                        .distinct()
                        .forEach(end -> outgoing.get(end).writeBytes(edge));
            }
            List<int[]> incoming = new ArrayList<>();
            for (byte[] part : MPIException.translating(() -> on.group.allToAllBytes(
                    outgoing.stream().map(ByteArrayOutputStream::toByteArray).toList()))) {
                for (ByteBuffer edges = ByteBuffer.wrap(part); edges.hasRemaining(); ) {
                    incoming.add(new int[] {edges.getInt(), edges.getInt(), edges.getInt()});
                }
            }
            return new DistributedGraph(new DistGraphNeighbors(
                    select(incoming, 1, on.rank, 0),
                    select(incoming, 1, on.rank, 2),
                    select(incoming, 0, on.rank, 1),
                    select(incoming, 0, on.rank, 2),
                    weights != null));
        }

        /** Returns one field of the edges that have a rank at one end. */
        private static int[] select(List<int[]> edges, int end, int rank, int field) {
            return edges.stream()
                    .filter(edge -> edge[end] == rank)
                    .mapToInt(edge -> edge[field])
                    .toArray();
        }

        @Override
        public int kind() {
            return MPI.DIST_GRAPH;
        }

        @Override
        public int[] destinations(int rank) {
            return neighbors.destinations;
        }

        @Override
        public int[] sources(int rank) {
            return neighbors.sources;
        }
    }
}
