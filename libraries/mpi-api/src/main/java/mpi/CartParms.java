package mpi;

/** A Cartesian grid, and one rank's place on it. */
public final class CartParms {
    /** The number of ranks along each axis. */
    public int[] dims;

    /** Whether each axis wraps around. */
    public boolean[] periods;

    /** The rank's position along each axis. */
    public int[] coords;

    CartParms(int[] dims, boolean[] periods, int[] coords) {
        this.dims = dims;
        this.periods = periods;
        this.coords = coords;
    }

    /** {@return the number of axes} */
    public int getDimCount() {
        return dims.length;
    }

    /** {@return an element of {@link #dims}} */
    public int getDim(int axis) {
        return dims[axis];
    }

    /** {@return an element of {@link #periods}} */
    public boolean getPeriod(int axis) {
        return periods[axis];
    }

    /** {@return an element of {@link #coords}} */
    public int getCoord(int axis) {
        return coords[axis];
    }
}
