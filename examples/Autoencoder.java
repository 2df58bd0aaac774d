import dev.ringway.Buffer;
import dev.ringway.Elastic;
import dev.ringway.ReduceOp;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;

/**
 * Trains a linear autoencoder on the rows of a CSV file, such as the pixels of handwritten digits, while ranks come and
 * go: {@code ringway run -n 4 --respawn 20 examples/Autoencoder.java FILE [--crash]}.
 *
 * <p>Kill any rank, or let {@code --crash} kill some, and the weights come out the same to the last bit. Two things see
 * to that. A step's rows depend only on its number, and gradients are summed as integers, in which order does not
 * matter.
 */
public class Autoencoder {
    private static final int FEATURES = 8;
    private static final int STEPS = 4000;
    private static final int BATCH = 256;
    private static final double RATE = 0.5;
    private static final double FIXED_POINT = 0x1p40;

    public static void main(String[] arguments) throws IOException {
        boolean crash = arguments.length == 2 && arguments[1].equals("--crash");
        if (arguments.length != 1 && !crash) {
            throw new IllegalArgumentException("usage: Autoencoder.java FILE [--crash]");
        }
        List<double[]> rows =
                normalized(KMeans.Table.read(arguments[0], 1, 0, 1).ownRows());
        double[] weights = new Random(1)
                .doubles((long) FEATURES * rows.getFirst().length, -0.1, 0.1)
                .toArray();
        long[] gradient = new long[weights.length];

        long steps = Elastic.run(List.of(Buffer.of(weights)), (group, step) -> {
            if (crash && step % 1000 == 500 && group.rank() == 0 && group.size() > 2) {
                Runtime.getRuntime().halt(9);
            }
            Arrays.fill(gradient, 0);
            for (int i = group.rank(); i < BATCH; i += group.size()) {
                addGradient(weights, rows.get((int) ((step * BATCH + i) % rows.size())), gradient);
            }
            group.allReduce(Buffer.of(gradient), ReduceOp.SUM);
            for (int i = 0; i < weights.length; i++) {
                weights[i] += RATE * (double) gradient[i] / FIXED_POINT / BATCH;
            }
            if (group.rank() == 0 && step % 1000 == 0) {
                System.out.printf(
                        Locale.ROOT, "step %d on %d ranks: error %.4f%n", step, group.size(), error(weights, rows));
            }
            return step + 1 < STEPS;
        });
        System.out.printf(
                Locale.ROOT,
                "error %.6f after %d steps, weights %08x%n",
                error(weights, rows),
                steps,
                Arrays.hashCode(weights));
    }

    /** Centres the rows, and scales them so that the longest has length 1. */
    private static List<double[]> normalized(List<double[]> rows) {
        double[] mean = new double[rows.getFirst().length];
        rows.forEach(row -> Arrays.setAll(mean, i -> mean[i] + row[i] / rows.size()));
        rows.forEach(row -> Arrays.setAll(row, i -> row[i] - mean[i]));
        double longest = Math.sqrt(
                rows.stream().mapToDouble(Autoencoder::squaredLength).max().orElseThrow());
        rows.forEach(row -> Arrays.setAll(row, i -> longest == 0 ? 0 : row[i] / longest));
        return rows;
    }

    /** Applies Oja's rule: each feature moves towards what the autoencoder misses of the row. */
    private static void addGradient(double[] weights, double[] row, long[] gradient) {
        double[] code = encode(weights, row);
        double[] missed = residual(weights, row, code);
        for (int feature = 0; feature < FEATURES; feature++) {
            for (int i = 0; i < row.length; i++) {
                gradient[feature * row.length + i] += Math.round(code[feature] * missed[i] * FIXED_POINT);
            }
        }
    }

    private static double[] encode(double[] weights, double[] row) {
        double[] code = new double[FEATURES];
        for (int feature = 0; feature < FEATURES; feature++) {
            for (int i = 0; i < row.length; i++) {
                code[feature] += weights[feature * row.length + i] * row[i];
            }
        }
        return code;
    }

    private static double[] residual(double[] weights, double[] row, double[] code) {
        double[] missed = row.clone();
        for (int feature = 0; feature < FEATURES; feature++) {
            for (int i = 0; i < row.length; i++) {
                missed[i] -= weights[feature * row.length + i] * code[feature];
            }
        }
        return missed;
    }

    /** Returns the share of the rows' variance that the autoencoder misses. */
    private static double error(double[] weights, List<double[]> rows) {
        double missed = rows.stream()
                .mapToDouble(row -> squaredLength(residual(weights, row, encode(weights, row))))
                .sum();
        return missed == 0
                ? 0
                : missed / rows.stream().mapToDouble(Autoencoder::squaredLength).sum();
    }

    private static double squaredLength(double[] vector) {
        return Arrays.stream(vector).map(x -> x * x).sum();
    }
}
