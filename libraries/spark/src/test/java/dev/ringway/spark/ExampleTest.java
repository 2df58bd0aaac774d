package dev.ringway.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.ringway.Group;
import dev.ringway.harness.Child;
import dev.ringway.harness.Tools;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;
import org.apache.spark.ml.classification.LogisticRegression;
import org.apache.spark.ml.classification.LogisticRegressionModel;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Builds the example and submits it as the manual says, with Ringway only in {@code --jars}. */
final class ExampleTest {
    private static final Pattern COEFFICIENT = Pattern.compile("coefficient of (\\w+): (\\S+)");
    private static final int ROWS = 2000;

    @TempDir
    Path folder;

    @Test
    @Tag("long")
    void logisticRegressionAgreesWithMllib() throws IOException {
        // Features of unlike scales, two of them correlated, and one that has no bearing on the label.
        Random random = new Random(8);
        List<Row> rows = new ArrayList<>();
        List<String> lines = new ArrayList<>(List.of("a,label,b,c,d"));
        for (int i = 0; i < ROWS; i++) {
            double a = random.nextGaussian();
            double b = 3 * a + 5 * random.nextGaussian();
            double c = 2 + random.nextDouble();
            double d = random.nextGaussian();
            double label = random.nextDouble() * (1 + Math.exp(1.5 * a - 0.2 * b + 2 * c - 4)) > 1 ? 1 : 0;
            rows.add(RowFactory.create(label, Vectors.dense(a, b, c, d)));
            lines.add(a + "," + label + "," + b + "," + c + "," + d);
        }

        String output = submit(Files.write(folder.resolve("data.csv"), lines));
        LogisticRegressionModel model = fitWithMllib(rows);

        List<MatchResult> terms = COEFFICIENT.matcher(output).results().toList();
        assertThat(terms).as(output).map(term -> term.group(1)).containsExactly("intercept", "a", "b", "c", "d");
        assertThat(terms.stream()
                        .mapToDouble(term -> Double.parseDouble(term.group(2)))
                        .toArray())
                .containsExactly(
                        DoubleStream.concat(
                                        DoubleStream.of(model.intercept()),
                                        DoubleStream.of(model.coefficients().toArray()))
                                .toArray(),
                        within(1e-6));
    }

    private String submit(Path data) {
        String ringway = jarOf(Group.class) + "," + jarOf(RingwaySpark.class);
        String spark = System.getenv("SPARK_HOME") + "/jars/*";
        Path classes = folder.resolve("classes");
        run(
                "javac",
                "-proc:none",
                "-d",
                classes.toString(),
                "-cp",
                System.getProperty("java.class.path"),
                Tools.root().resolve("examples/spark/LogisticRegression.java").toString());
        return Child.run(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                // One of the flags of Spark's launcher. Those that make Ringway faster are left out.
                "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
                "-cp",
                spark,
                "org.apache.spark.deploy.SparkSubmit",
                "--master=local[3]",
                "--conf=spark.ui.enabled=false",
                "--conf=spark.log.level=WARN",
                "--jars=" + ringway,
                "--class=LogisticRegression",
                jar(classes, "example.jar").toString(),
                data.toString(),
                "3");
    }

    private Path jarOf(Class<?> member) {
        Path origin = Path.of(URI.create(
                member.getProtectionDomain().getCodeSource().getLocation().toString()));
        return Files.isDirectory(origin) ? jar(origin, member.getSimpleName() + ".jar") : origin;
    }

    private Path jar(Path classes, String name) {
        Path jar = folder.resolve(name);
        run("jar", "--create", "--file", jar.toString(), "-C", classes.toString(), ".");
        return jar;
    }

    private static void run(String tool, String... arguments) {
        assertThat(java.util.spi.ToolProvider.findFirst(tool).orElseThrow().run(System.out, System.err, arguments))
                .as(tool)
                .isZero();
    }

    private static LogisticRegressionModel fitWithMllib(List<Row> rows) throws IOException {
        try (SparkSession spark = SparkSession.builder()
                .master("local[1]")
                .config("spark.ui.enabled", false)
                .getOrCreate()) {
            return new LogisticRegression()
                    .setRegParam(0.01)
                    .setStandardization(false)
                    .setTol(1e-14)
                    .fit(spark.createDataFrame(
                            rows, new StructType().add("label", "double").add("features", SQLDataTypes.VectorType())));
        }
    }
}
