package mpi;

import dev.ringway.RankGrid;
import java.util.stream.IntStream;

/** A communicator whose ranks lie on a Cartesian grid, in row-major order. */
public class CartComm extends Intracomm {
    CartComm() {}

    @Override
    public CartComm clone() {
        return dup();
    }

    @Override
    public CartComm dup() {
        return (CartComm) super.dup();
    }

    @Override
    public CartComm iDup() {
        return (CartComm) super.iDup();
    }

    @Override
    public CartComm dupWithInfo(Info hints) {
        return (CartComm) super.dupWithInfo(hints);
    }

    private Topology.Cartesian cartesian() {
        return (Topology.Cartesian) topology();
    }

    /** {@code MPI_Cart_get}. */
    public CartParms getTopo() {
        RankGrid grid = cartesian().grid();
        boolean[] periods = new boolean[grid.dimensions()];
        for (int axis = 0; axis < periods.length; axis++) {
            periods[axis] = grid.isPeriodic(axis);
        }
        return new CartParms(grid.extents(), periods, grid.coordinates(getRank()));
    }

    /** {@code MPI_Cart_rank}. */
    public int getRank(int[] coords) {
        RankGrid grid = cartesian().grid();
        return MPIException.translating(() -> grid.rank(Partition.perBlock(coords, grid.dimensions(), "coordinates")));
    }

    /** {@code MPI_Cart_coords}. */
    public int[] getCoords(int rank) {
        return cartesian().grid().coordinates(communicator().requireRank(rank, MPI.ERR_RANK));
    }

    /** {@code MPI_Cart_shift}. */
    public ShiftParms shift(int direction, int disp) {
        return MPIException.translating(() -> new ShiftParms(
                cartesian().neighbor(getRank(), direction, -disp), cartesian().neighbor(getRank(), direction, disp)));
    }

    /** {@code MPI_Cart_sub}. */
    public CartComm sub(boolean[] remainDims) {
        CartParms whole = getTopo();
        if (remainDims.length < whole.dims.length) {
            throw new MPIException(
                    MPI.ERR_DIMS,
                    "the grid has " + whole.dims.length + " axes, but got " + remainDims.length + " flags");
        }
        int[] kept = IntStream.range(0, whole.dims.length)
                .filter(axis -> remainDims[axis])
                .toArray();
        int[] dims = new int[kept.length];
        boolean[] periods = new boolean[kept.length];
        // The ranks of one part are those that have the same corner, at 0 on each axis that is kept.
        int[] corner = whole.coords;
        for (int i = 0; i < kept.length; i++) {
            dims[i] = whole.dims[kept[i]];
            periods[i] = whole.periods[kept[i]];
            corner[kept[i]] = 0;
        }
        return derive(
                new Cartcomm(), communicator().split(getRank(corner), 0), new Topology.Cartesian(grid(dims, periods)));
    }

    /** {@code MPI_Cart_map}. */
    public int map(int[] dims, boolean[] periods) {
        return getRank() < grid(dims, periods).size() ? getRank() : MPI.UNDEFINED;
    }

    /** {@code MPI_Dims_create}. */
    public static void createDims(int nnodes, int[] dims) {
        try {
            System.arraycopy(RankGrid.balanced(nnodes, dims).extents(), 0, dims, 0, dims.length);
        } catch (IllegalArgumentException e) {
            throw new MPIException(MPI.ERR_DIMS, e.getMessage(), e);
        }
    }
}
