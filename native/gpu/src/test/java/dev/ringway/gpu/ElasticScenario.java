package dev.ringway.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.Buffer;
import dev.ringway.Elastic;
import dev.ringway.ReduceOp;
import dev.ringway.gpu.nccl.Nccl;
import dev.ringway.harness.Child;
import java.util.List;

/**
 * A rank of an elastic job whose state is on the GPU. Rank 0 dies in the middle of a step, when a late rank has come
 * in, and the others go on for some steps.
 */
final class ElasticScenario {
    private static final int COUNT = 300_000;

    private ElasticScenario() {}

    public static void main(String[] arguments) {
        Scenarios.showSetUps();
        Device device = Device.all().getFirst();
        long[] stepsAfterLoss = {0};
        try (GpuStream stream = device.newStream();
                GpuBuffer state = device.copyOf(Buffer.of(TestGroups.array(COUNT, i -> i)))) {
            long steps = Elastic.run(List.of(state, Buffer.of(stepsAfterLoss)), (group, step) -> {
                int[] values = new int[COUNT];
                state.copyTo(Buffer.of(values));
                state.copyFrom(Buffer.of(
                        TestGroups.array(COUNT, i -> i % group.size() == group.rank() ? values[i] + 1 : 0)));
                if (group.size() == 3 && stepsAfterLoss[0]++ == 3 && group.rank() == 0) {
                    // A halt would unload the GPU's runtime under NCCL's threads, which may crash them.
                    Child.run(
                            "sh", "-c", "kill -KILL " + ProcessHandle.current().pid());
                }
                // The loop itself has to wait for this call.
                group.on(stream).allReduce(state, ReduceOp.SUM);
                stepsAfterLoss[0] += group.size() == 2 && stepsAfterLoss[0] > 0 ? 1 : 0;
                return stepsAfterLoss[0] < 8;
            });
            int[] values = new int[COUNT];
            state.copyTo(Buffer.of(values));
            assertThat(values).isEqualTo(TestGroups.array(COUNT, i -> i + (int) steps));
            System.out.println("on release " + Nccl.version());
            System.out.println("all passed in " + steps + " steps");
        }
    }
}
