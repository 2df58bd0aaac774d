import mpi.CartComm;
import mpi.Datatype;
import mpi.MPI;
import mpi.ShiftParms;

/**
 * Spreads heat over a plate that is cut into a grid of tiles, in the dialect of Open MPI's Java bindings.
 *
 * <p>ringway run -n 4 examples/mpi/Heat.java
 */
public class Heat {
    /** The cells along each side of the plate. Each side of the grid of ranks must divide it. */
    static final int SIDE = 120;

    public static void main(String[] args) {
        MPI.Init(args);
        int[] dims = new int[2];
        CartComm.createDims(MPI.COMM_WORLD.getSize(), dims);
        CartComm grid = MPI.COMM_WORLD.createCart(dims, new boolean[2], false);
        ShiftParms vertical = grid.shift(0, 1);
        ShiftParms horizontal = grid.shift(1, 1);

        // A tile has a border of one cell for its neighbours' edges. The plate's top edge is held at 100 degrees.
        int rows = SIDE / dims[0];
        int columns = SIDE / dims[1];
        int width = columns + 2;
        double[] tile = new double[(rows + 2) * width];
        if (vertical.getRankSource() == MPI.PROC_NULL) {
            java.util.Arrays.fill(tile, 0, width, 100);
        }
        double[] next = tile.clone();
        Datatype row = Datatype.createContiguous(columns, MPI.DOUBLE);
        Datatype column = Datatype.createVector(rows, 1, width, MPI.DOUBLE);

        double[] heat = {0};
        for (int step = 0; step < 500; step++) {
            exchange(grid, vertical, tile, row, width + 1, rows, width);
            exchange(grid, horizontal, tile, column, width + 1, columns, 1);
            heat[0] = 0;
            for (int i = 1; i <= rows; i++) {
                for (int at = i * width + 1; at <= i * width + columns; at++) {
                    next[at] = (tile[at - 1] + tile[at + 1] + tile[at - width] + tile[at + width]) / 4;
                    heat[0] += next[at];
                }
            }
            double[] old = tile;
            tile = next;
            next = old;
        }
        grid.allReduce(heat, 1, MPI.DOUBLE, MPI.SUM);
        if (grid.getRank() == 0) {
            System.out.printf("the mean temperature is %.6f%n", heat[0] / (SIDE * SIDE));
        }
        MPI.Finalize();
    }

    /** Sends the first and the last of some lines to the two neighbours, and takes theirs into the border. */
    static void exchange(CartComm grid, ShiftParms shift, double[] tile, Datatype line, int first, int lines, int gap) {
        int before = shift.getRankSource();
        int after = shift.getRankDest();
        int last = first + (lines - 1) * gap;
        grid.sendRecv(MPI.slice(tile, last), 1, line, after, 0, MPI.slice(tile, first - gap), 1, line, before, 0);
        grid.sendRecv(MPI.slice(tile, first), 1, line, before, 0, MPI.slice(tile, last + gap), 1, line, after, 0);
    }
}
