package mpi;

/** A {@link CartComm} in the dialect of MPJ Express. Every Cartesian communicator is of this class. */
public final class Cartcomm extends CartComm {
    Cartcomm() {}

    /** The same as {@link #getTopo}. */
    public CartParms Get() {
        return getTopo();
    }

    /** The same as {@link #getRank(int[])}. */
    public int Rank(int[] coords) {
        return getRank(coords);
    }

    /** The same as {@link #getCoords}. */
    public int[] Coords(int rank) {
        return getCoords(rank);
    }

    /** The same as {@link #shift}. */
    public ShiftParms Shift(int direction, int disp) {
        return shift(direction, disp);
    }

    /** The same as {@link #sub}. */
    public Cartcomm Sub(boolean[] remainDims) {
        return (Cartcomm) sub(remainDims);
    }

    /** The same as {@link #map}. */
    public int Map(int[] dims, boolean[] periods) {
        return map(dims, periods);
    }

    /** The same as {@link #createDims}. */
    public static void Dims_create(int nnodes, int[] dims) {
        createDims(nnodes, dims);
    }
}
