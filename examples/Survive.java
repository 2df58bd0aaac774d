import dev.ringway.CollectiveException;
import dev.ringway.Group;
import dev.ringway.ReduceOp;

/**
 * Loses rank 0 on the way and still finishes: {@code ringway run -n 4 --keep-going examples/Survive.java}.
 *
 * <p>It integrates 4 / (1 + x * x) from 0 to 1, which is pi, one slice at a time.
 */
public class Survive {
    private static final int SLICES = 20;
    private static final int POINTS = 100_000;

    public static void main(String[] arguments) {
        Group group = Group.join();
        boolean doomed = group.rank() == 0 && group.size() > 1;
        // The running total after each slice, so that a rank can go back.
        double[] totals = new double[SLICES + 1];
        int slice = 0;
        while (true) {
            try {
                // A call can end on some ranks and fail on others, so survivors may be a slice apart.
                for (slice = (int) group.allReduce(slice, ReduceOp.MIN); slice < SLICES; slice++) {
                    if (doomed && slice == SLICES / 2) {
                        Runtime.getRuntime().halt(9);
                    }
                    totals[slice + 1] = totals[slice] + group.allReduce(share(slice, group), ReduceOp.SUM);
                }
                System.out.printf("pi is %.9f, finished by %d ranks%n", totals[SLICES], group.size());
                group.close();
                return;
            } catch (CollectiveException e) {
                try (Group failed = group) {
                    if (e.reason() != CollectiveException.Reason.PEER_LOST) {
                        throw e;
                    }
                    group = failed.shrink();
                }
                System.out.println("lost " + e.ranks() + " in slice " + slice + "; going on as rank " + group.rank()
                        + " of " + group.size());
            }
        }
    }

    private static double share(int slice, Group group) {
        double width = 1.0 / SLICES / POINTS;
        double sum = 0;
        for (int point = group.rank(); point < POINTS; point += group.size()) {
            double x = (slice * POINTS + point + 0.5) * width;
            sum += 4 / (1 + x * x) * width;
        }
        return sum;
    }
}
