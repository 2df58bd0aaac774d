package dev.ringway.jmh;

import dev.ringway.Buffer;
import dev.ringway.Group;
import dev.ringway.ReduceOp;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** The cost of the call path alone: an in-place allreduce in a group of one, which moves no data. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@State(Scope.Thread)
@Warmup(iterations = 4, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(
        value = 3,
        jvmArgsAppend = {"--add-modules=jdk.incubator.vector", "--enable-native-access=ALL-UNNAMED"})
public class CallPathBenchmark {
    private static final int SIZES = 8;

    private final float[][] arrays =
            IntStream.range(0, SIZES).mapToObj(i -> new float[2 + 3 * i]).toArray(float[][]::new);
    private final Buffer buffer = Buffer.of(arrays[0]);
    private Group group;
    private int turn;

    @Setup
    public void join() {
        group = Group.join();
        // A real group is old, and storing a reference in an old object costs the collector's write barrier.
        System.gc();
    }

    @TearDown
    public void close() {
        group.close();
    }

    @Benchmark
    public void sameBuffer() {
        group.allReduce(buffer, ReduceOp.SUM);
    }

    @Benchmark
    public void newBuffer() {
        group.allReduce(Buffer.of(arrays[0]), ReduceOp.SUM);
    }

    @Benchmark
    public void newBufferOfEightSizes() {
        group.allReduce(Buffer.of(arrays[turn++ & (SIZES - 1)]), ReduceOp.SUM);
    }
}
