package mpi;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ringway.RankGrid;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A communicator within one group, from which others can be made. A rank that is left out of a new communicator gets
 * one that {@link #isNull} in Open MPI's dialect, and Java's null in that of MPJ Express. Ranks are never reordered.
 */
@SuppressWarnings("DoNotCallSuggester")
public class Intracomm extends MpjCollectives {
    Intracomm() {}

    static Intracomm predefined(String name) {
        Intracomm comm = new Intracomm();
        comm.predefine(name);
        return comm;
    }

    @Override
    public Intracomm clone() {
        return dup();
    }

    @Override
    public Intracomm dup() {
        return (Intracomm) super.dup();
    }

    @Override
    public Intracomm iDup() {
        return (Intracomm) super.iDup();
    }

    @Override
    public Intracomm dupWithInfo(Info hints) {
        return (Intracomm) super.dupWithInfo(hints);
    }

    /** {@code MPI_Comm_split}. */
    public final Intracomm split(int colour, int key) {
        return derive(new Intracomm(), communicator().split(colour, key), null);
    }

    /** {@code MPI_Comm_split_type}. Ranks with the same processor name count as sharing memory. */
    public final Intracomm splitType(int splitType, int key, Info info) {
        if (splitType != TYPE_SHARED && splitType != MPI.UNDEFINED) {
            throw new MPIException(MPI.ERR_ARG, "the split type must be Comm.TYPE_SHARED or MPI.UNDEFINED");
        }
        byte[] own = MPI.getProcessorName().getBytes(UTF_8);
        List<byte[]> hosts = MPIException.translating(() -> communicator().group.allGatherBytes(own));
        int first = IntStream.range(0, hosts.size())
                .filter(rank -> Arrays.equals(hosts.get(rank), own))
                .findFirst()
                .orElseThrow();
        return split(splitType == TYPE_SHARED ? first : MPI.UNDEFINED, key);
    }

    /** {@code MPI_Comm_create}. */
    public final Intracomm create(Group processes) {
        int[] ranks = communicator().ranksOf(processes);
        int key = processes.getRank();
        return split(key == MPI.UNDEFINED ? MPI.UNDEFINED : ranks[0], key);
    }

    /** {@code MPI_Comm_create_group}. */
    public final Intracomm createGroup(Group processes, int tag) {
        int[] ranks = communicator().ranksOf(processes);
        boolean member = processes.getRank() != MPI.UNDEFINED;
        return derive(new Intracomm(), member ? communicator().subgroup(ranks, Messages.sendTag(tag)) : null, null);
    }

    /** Returns a communicator of the lowest ranks, or null on the others. */
    private @Nullable Communicator lowest(int ranks) {
        return ranks == getSize()
                ? communicator().duplicate()
                : communicator().split(getRank() < ranks ? 0 : MPI.UNDEFINED, 0);
    }

    /** Returns a grid that a program has given, or throws if it is malformed or has more ranks than there are. */
    final RankGrid grid(int[] dims, boolean[] periods) {
        try {
            RankGrid grid = RankGrid.of(dims).withPeriodic(Arrays.copyOf(periods, dims.length));
            if (grid.size() > getSize()) {
                throw new IllegalArgumentException("the grid " + grid + " needs more than " + getSize() + " ranks");
            }
            return grid;
        } catch (IllegalArgumentException e) {
            throw new MPIException(MPI.ERR_DIMS, e.getMessage(), e);
        }
    }

    /** {@code MPI_Cart_create}. */
    public final CartComm createCart(int[] dims, boolean[] periods, boolean reorder) {
        RankGrid grid = grid(dims, periods);
        return derive(new Cartcomm(), lowest(grid.size()), new Topology.Cartesian(grid));
    }

    /** {@code MPI_Graph_create}. */
    public final GraphComm createGraph(int[] index, int[] edges, boolean reorder) {
        Topology graph = Topology.Graph.of(index, edges, getSize());
        return derive(new Graphcomm(), lowest(index.length), graph);
    }

    /** {@code MPI_Dist_graph_create}. */
    public final GraphComm createDistGraph(
            int[] sources, int[] degrees, int[] destinations, int @Nullable [] weights, Info info, boolean reorder) {
        Topology graph = Topology.DistributedGraph.distribute(communicator(), sources, degrees, destinations, weights);
        return derive(new Graphcomm(), communicator().duplicate(), graph);
    }

    /** {@code MPI_Dist_graph_create} without weights. */
    public final GraphComm createDistGraph(
            int[] sources, int[] degrees, int[] destinations, Info info, boolean reorder) {
        return createDistGraph(sources, degrees, destinations, null, info, reorder);
    }

    /** {@code MPI_Dist_graph_create_adjacent}. */
    public final GraphComm createDistGraphAdjacent(
            int[] sources, int[] sourceWeights, int[] destinations, int[] destWeights, Info info, boolean reorder) {
        return adjacent(sources, sourceWeights, destinations, destWeights, true);
    }

    /** {@code MPI_Dist_graph_create_adjacent} without weights. */
    public final GraphComm createDistGraphAdjacent(int[] sources, int[] destinations, Info info, boolean reorder) {
        return adjacent(sources, new int[sources.length], destinations, new int[destinations.length], false);
    }

    private GraphComm adjacent(
            int[] sources, int[] sourceWeights, int[] destinations, int[] weights, boolean weighted) {
        IntUnaryOperator checked = rank -> communicator().requireRank(rank, MPI.ERR_RANK);
        DistGraphNeighbors neighbors = new DistGraphNeighbors(
                Arrays.stream(sources).map(checked).toArray(),
                Partition.perBlock(sourceWeights, sources.length, "source weights"),
                Arrays.stream(destinations).map(checked).toArray(),
                Partition.perBlock(weights, destinations.length, "destination weights"),
                weighted);
        return derive(new Graphcomm(), communicator().duplicate(), new Topology.DistributedGraph(neighbors));
    }

    /** Not supported. */
    public static String openPort() {
        throw MPIException.noSpawning();
    }

    /** Not supported. */
    public static String openPort(Info info) {
        throw MPIException.noSpawning();
    }

    /** Not supported. */
    public static void closePort(String name) {
        throw MPIException.noSpawning();
    }

    /** Not supported. */
    public final Intercomm accept(String port, int root) {
        throw MPIException.noSpawning();
    }

    /** Not supported. */
    public final Intercomm accept(String port, Info info, int root) {
        throw MPIException.noSpawning();
    }

    /** Not supported. */
    public final Intercomm connect(String port, int root) {
        throw MPIException.noSpawning();
    }

    /** Not supported. */
    public final Intercomm connect(String port, Info info, int root) {
        throw MPIException.noSpawning();
    }

    /** Not supported. */
    public static void publishName(String service, String port) {
        throw MPIException.noSpawning();
    }

    /** Not supported. */
    public static void publishName(String service, Info info, String port) {
        throw MPIException.noSpawning();
    }

    /** Not supported. */
    public static void unpublishName(String service, String port) {
        throw MPIException.noSpawning();
    }

    /** Not supported. */
    public static void unpublishName(String service, Info info, String port) {
        throw MPIException.noSpawning();
    }

    /** Not supported. */
    public static String lookupName(String service) {
        throw MPIException.noSpawning();
    }

    /** Not supported. */
    public static String lookupName(String service, Info info) {
        throw MPIException.noSpawning();
    }

    /** Not supported. */
    public final Intercomm spawn(String command, String[] argv, int maxprocs, Info info, int root, int[] errcodes) {
        throw MPIException.noSpawning();
    }

    /** Not supported. */
    public final Intercomm spawnMultiple(
            String[] commands, String[][] argv, int[] maxprocs, Info[] info, int root, int[] errcodes) {
        throw MPIException.noSpawning();
    }

    // The methods below are the dialect of MPJ Express.

    private static <C extends Comm> @Nullable C unlessNull(C comm) {
        return comm.isNull() ? null : comm;
    }

    /** {@link #split}, or null. Any color will do, as MPJ Express takes negative ones. */
    public @Nullable Intracomm Split(int color, int key) {
        return unlessNull(derive(new Intracomm(), communicator().splitByAnyColor(color, key), null));
    }

    /** {@link #create}, or null. */
    public @Nullable Intracomm Create(Group processes) {
        return unlessNull(create(processes));
    }

    /** {@link #createCart}, or null. */
    public @Nullable Cartcomm Create_cart(int[] dims, boolean[] periods, boolean reorder) {
        return unlessNull((Cartcomm) createCart(dims, periods, reorder));
    }

    /** {@link #createGraph}, or null. */
    public @Nullable Graphcomm Create_graph(int[] index, int[] edges, boolean reorder) {
        return unlessNull((Graphcomm) createGraph(index, edges, reorder));
    }
}
