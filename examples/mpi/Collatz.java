import java.io.Serializable;
import mpi.MPI;

/**
 * Finds the longest Collatz sequence that starts below a million, in the dialect of MPJ Express.
 *
 * <p>ringway run -n 3 examples/mpi/Collatz.java
 */
public class Collatz {
    record Sequence(long start, int steps) implements Serializable {}

    public static void main(String[] args) {
        MPI.Init(args);
        int rank = MPI.COMM_WORLD.Rank();
        int size = MPI.COMM_WORLD.Size();

        Sequence[] best = {new Sequence(1, 0)};
        for (long start = 1 + rank; start < 1_000_000; start += size) {
            int steps = 0;
            for (long n = start; n > 1; n = n % 2 == 0 ? n / 2 : 3 * n + 1) {
                steps++;
            }
            if (steps > best[0].steps()) {
                best[0] = new Sequence(start, steps);
            }
        }

        int[] winner = new int[2];
        MPI.COMM_WORLD.Allreduce(new int[] {best[0].steps(), rank}, 0, winner, 0, 1, MPI.INT2, MPI.MAXLOC);
        MPI.COMM_WORLD.Bcast(best, 0, 1, MPI.OBJECT, winner[1]);
        if (rank == 0) {
            System.out.println("the longest is " + best[0]);
        }
        MPI.Finalize();
    }
}
