import dev.ringway.Buffer;
import dev.ringway.ReduceOp;
import dev.ringway.spark.RingwaySpark;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;

/**
 * Times an iterative job with Ringway and with {@code treeAggregate} plus broadcast, by turns in one application:
 * {@code SumRounds [DOUBLES [ROUNDS [TRIALS [first|last]]]]}. In a round, each of two partitions of one row makes a
 * vector from the last sum, and these are summed.
 *
 * <p>{@code treeAggregate} runs in two forms: with a vector of zeros as its zero, as it is usually written, and with an
 * empty one, which saves sending that to every task.
 *
 * <p>Each time runs from the driver's first call until it holds the last sum. Ringway's first trial pays for loading
 * and compiling its classes. Whichever side goes first, by default Ringway, pays for warming up Spark as well.
 */
public class SumRounds {
    private static final int RANKS = 2;

    public static void main(String[] arguments) {
        int doubles = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 1_000_000;
        int rounds = arguments.length > 1 ? Integer.parseInt(arguments[1]) : 50;
        int trials = arguments.length > 2 ? Integer.parseInt(arguments[2]) : 3;
        boolean ringwayLast = arguments.length > 3 && arguments[3].equals("last");
        try (JavaSparkContext spark = new JavaSparkContext(new SparkConf().setAppName("SumRounds"))) {
            JavaRDD<Integer> seeds =
                    spark.parallelize(IntStream.range(0, RANKS).boxed().toList(), RANKS);
            // Neither side pays for the first task of the application.
            seeds.count();
            System.out.printf(
                    "%d rounds of %d doubles on Spark %s, %s%n", rounds, doubles, spark.version(), spark.master());
            System.out.println("trial   Ringway ms   empty zero ms   ratio   full zero ms   ratio");
            for (int trial = 1; trial <= trials; trial++) {
                Supplier<double[]> ringway = () -> inOneStage(seeds, doubles, rounds);
                Timed early = ringwayLast ? null : Timed.of(ringway);
                Timed empty = Timed.of(() -> throughTheDriver(spark, seeds, doubles, rounds, new double[0]));
                Timed full = Timed.of(() -> throughTheDriver(spark, seeds, doubles, rounds, new double[doubles]));
                Timed ours = ringwayLast ? Timed.of(ringway) : early;
                if (!Arrays.equals(ours.sum(), empty.sum()) || !Arrays.equals(ours.sum(), full.sum())) {
                    throw new AssertionError("the sums differ");
                }
                System.out.printf(
                        Locale.ROOT,
                        "%5d %12.0f %15.0f %7.1f %14.0f %7.1f%n",
                        trial,
                        ours.millis(),
                        empty.millis(),
                        empty.millis() / ours.millis(),
                        full.millis(),
                        full.millis() / ours.millis());
            }
        }
    }

    private record Timed(double[] sum, double millis) {
        static Timed of(Supplier<double[]> job) {
            long start = System.nanoTime();
            return new Timed(job.get(), (System.nanoTime() - start) / 1e6);
        }
    }

    private static double[] inOneStage(JavaRDD<Integer> seeds, int doubles, int rounds) {
        return RingwaySpark.<Integer, double[]>mapPartitions(seeds, (group, rows) -> {
                    int seed = rows.next();
                    double[] sum = new double[doubles];
                    for (int round = 0; round < rounds; round++) {
                        group.allReduce(Buffer.of(contribute(seed, sum, sum)), ReduceOp.SUM);
                    }
                    return group.rank() == 0 ? List.of(sum).iterator() : Collections.emptyIterator();
                })
                .collect()
                .getFirst();
    }

    private static double[] throughTheDriver(
            JavaSparkContext spark, JavaRDD<Integer> seeds, int doubles, int rounds, double[] zero) {
        double[] sum = new double[doubles];
        for (int round = 0; round < rounds; round++) {
            Broadcast<double[]> last = spark.broadcast(sum);
            sum = seeds.treeAggregate(
                    zero,
                    (part, seed) -> contribute(seed, last.value(), part.length > 0 ? part : new double[doubles]),
                    SumRounds::add);
            last.destroy();
        }
        return sum;
    }

    private static double[] contribute(int seed, double[] last, double[] into) {
        for (int i = 0; i < last.length; i++) {
            into[i] = 0.3 * last[i] + seed + i;
        }
        return into;
    }

    private static double[] add(double[] into, double[] more) {
        for (int i = 0; i < Math.min(into.length, more.length); i++) {
            into[i] += more[i];
        }
        return into.length == 0 ? more : into;
    }
}
