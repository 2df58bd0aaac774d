package dev.ringway.cli.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.Buffer;
import dev.ringway.Group;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class WorkloadTest {
    @ParameterizedTest
    @EnumSource(Workload.class)
    void givesWhatTheBenchmarkExpects(Workload workload) {
        Group.runLocal(3, group -> {
            long count = workload.count(1000, 3);
            float[] in = new float[(int) workload.inCount(count, 3)];
            float[] out = new float[(int) workload.outCount(count, 3)];
            IntStream.range(0, in.length).forEach(i -> in[i] = Workload.input(group.rank(), i));
            workload.call(group, Buffer.of(in), Buffer.of(out));
            IntStream.range(0, out.length)
                    .forEach(i -> assertThat(out[i]).isEqualTo(workload.expected(group.rank(), 3, count, i)));
        });
    }
}
