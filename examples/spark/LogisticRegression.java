import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.exp;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.rand;
import static org.apache.spark.sql.functions.randn;

import dev.ringway.Buffer;
import dev.ringway.Group;
import dev.ringway.ReduceOp;
import dev.ringway.spark.RingwaySpark;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/**
 * Trains logistic regression on a DataFrame in a single Spark stage: {@code LogisticRegression [FILE.csv [RANKS]]}. The
 * file has a header, a column {@code label} of zeros and ones, and numeric features. Without one, it makes up data.
 * docs/spark.md has the {@code spark-submit} line.
 *
 * <p>It minimizes the mean log loss plus {@code PENALTY / 2} times the squares of all coefficients but the intercept,
 * as MLlib does with {@code regParam = PENALTY} and {@code standardization = false}. Each step of Newton's method takes
 * one allreduce. That gives every rank the same bits, so all take the same step, and stop together.
 */
public class LogisticRegression {
    private static final double PENALTY = 0.01;
    private static final int MAX_ROUNDS = 200;

    public static void main(String[] arguments) throws IOException {
        try (SparkSession spark =
                SparkSession.builder().appName("LogisticRegression").getOrCreate()) {
            Dataset<Row> data =
                    arguments.length > 0 ? spark.read().option("header", true).csv(arguments[0]) : madeUp(spark);
            int ranks = arguments.length > 1 ? Integer.parseInt(arguments[1]) : 2;
            for (Row term : train(data, ranks).collectAsList()) {
                System.out.printf(Locale.ROOT, "coefficient of %s: %.9f%n", term.getString(0), term.getDouble(1));
            }
        }
    }

    /** Returns the name and the coefficient of each term. */
    static Dataset<Row> train(Dataset<Row> data, int ranks) {
        List<String> features = List.of(data.drop("label").columns());
        List<String> terms =
                Stream.concat(Stream.of("intercept"), features.stream()).toList();
        Column[] labelThenTerms = Stream.concat(
                        Stream.of(col("label"), lit(1)), features.stream().map(name -> col("`" + name + "`")))
                .map(column -> column.cast("double"))
                .toArray(Column[]::new);
        return RingwaySpark.mapPartitions(
                data.select(labelThenTerms).repartition(ranks),
                (group, rows) -> {
                    double[] weights = fit(group, samples(rows), terms.size());
                    return IntStream.range(0, group.rank() == 0 ? weights.length : 0)
                            .mapToObj(i -> RowFactory.create(terms.get(i), weights[i]))
                            .iterator();
                },
                Encoders.row(StructType.fromDDL("term STRING, coefficient DOUBLE")));
    }

    private record Sample(double label, double[] terms) {}

    private static List<Sample> samples(Iterator<Row> rows) {
        List<Sample> samples = new ArrayList<>();
        rows.forEachRemaining(row -> {
            if (row.anyNull() || (row.getDouble(0) != 0 && row.getDouble(0) != 1)) {
                throw new IllegalArgumentException("a row needs a label of 0 or 1 and every feature, unlike " + row);
            }
            samples.add(new Sample(
                    row.getDouble(0),
                    IntStream.range(1, row.size()).mapToDouble(row::getDouble).toArray()));
        });
        return samples;
    }

    private static double[] fit(Group group, List<Sample> samples, int n) {
        long count = group.allReduce(samples.size(), ReduceOp.SUM);
        if (count == 0) {
            throw new IllegalArgumentException("there are no rows");
        }
        double[] weights = new double[n];
        double[] step = new double[n];
        double best = Double.POSITIVE_INFINITY;
        for (int round = 0; round < MAX_ROUNDS; round++) {
            double[] sums = derivatives(samples, weights);
            group.allReduce(Buffer.of(sums), ReduceOp.scaledSum(1.0 / count));
            for (int i = 1; i < n; i++) {
                sums[i * (n + 1) + i] += PENALTY;
                sums[i * (n + 1) + n] += PENALTY * weights[i];
                sums[n * (n + 1)] += PENALTY / 2 * weights[i] * weights[i];
            }
            double loss = sums[n * (n + 1)];
            if (Math.abs(best - loss) < 1e-13) {
                return weights;
            }
            if (loss < best) {
                best = loss;
                step = solve(sums, n);
                for (int i = 0; i < n; i++) {
                    weights[i] -= step[i];
                }
            } else {
                // The step was too long: take back half of it.
                for (int i = 0; i < n; i++) {
                    step[i] /= 2;
                    weights[i] += step[i];
                }
            }
        }
        throw new IllegalStateException("no convergence in " + MAX_ROUNDS + " rounds; are all features finite?");
    }

    /** Returns n rows, each a row of the Hessian and an element of the gradient, and after them the loss. */
    private static double[] derivatives(List<Sample> samples, double[] weights) {
        int n = weights.length;
        double[] sums = new double[n * (n + 1) + 1];
        for (Sample sample : samples) {
            double[] x = sample.terms();
            double margin = 0;
            for (int i = 0; i < n; i++) {
                margin += weights[i] * x[i];
            }
            double chance = 1 / (1 + Math.exp(-margin));
            for (int i = 0; i < n; i++) {
                for (int j = 0; j < n; j++) {
                    sums[i * (n + 1) + j] += chance * (1 - chance) * x[i] * x[j];
                }
                sums[i * (n + 1) + n] += (chance - sample.label()) * x[i];
            }
            sums[n * (n + 1)] +=
                    Math.max(margin, 0) - sample.label() * margin + Math.log1p(Math.exp(-Math.abs(margin)));
        }
        return sums;
    }

    /** Solves n rows of n + 1 numbers by elimination. A positive definite matrix needs no pivoting. */
    private static double[] solve(double[] rows, int n) {
        for (int pivot = 0; pivot < n; pivot++) {
            for (int i = 0; i < n; i++) {
                double factor = i == pivot ? 0 : rows[i * (n + 1) + pivot] / rows[pivot * (n + 1) + pivot];
                for (int j = pivot; j <= n; j++) {
                    rows[i * (n + 1) + j] -= factor * rows[pivot * (n + 1) + j];
                }
            }
        }
        return IntStream.range(0, n)
                .mapToDouble(i -> rows[i * (n + 1) + n] / rows[i * (n + 1) + i])
                .toArray();
    }

    /** Returns rows whose log odds are 0.5 + 2a - b, with c beside the point. */
    private static Dataset<Row> madeUp(SparkSession spark) {
        Column logOdds = col("a").multiply(2).minus(col("b")).plus(0.5);
        return spark.range(0, 100_000, 1, 2)
                .select(randn(10).as("a"), randn(20).as("b"), randn(30).as("c"))
                .withColumn("label", rand(40).multiply(exp(logOdds).plus(1)).gt(1));
    }
}
