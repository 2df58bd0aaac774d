package dev.ringway.gpu;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ringway.CollectiveException.Reason;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.ReduceOp;
import dev.ringway.StreamCollectives;
import dev.ringway.gpu.internal.binding.Api;
import dev.ringway.gpu.internal.binding.Symbol;
import dev.ringway.gpu.nccl.Nccl;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/** The methods of {@link Nccl}. On a release that lacks one, its error must name the release that has it. */
final class NcclScenarios {
    private NcclScenarios() {}

    private static boolean lacks(String release, int code, Runnable call) {
        if (Nccl.version() < code) {
            assertThatThrownBy(call::run)
                    .isInstanceOf(UnsupportedOperationException.class)
                    .hasMessageContaining("needs NCCL " + release);
        }
        return Nccl.version() < code;
    }

    static void queries(TestGroups rig) {
        CallScenarios.route(rig, true);
        if (!lacks("2.29.2", 22_902, () -> Nccl.properties(rig.group))) {
            Nccl.Properties properties = Nccl.properties(rig.group);
            System.out.println(properties);
            assertThat(properties.lsaTeams() * properties.lsaSize()).isEqualTo(rig.size);
            assertThat(properties.lsaRank()).isEqualTo(rig.rank % properties.lsaSize());
        }
        if (!lacks("2.30.4", 23_004, () -> Nccl.parameter("NCCL_DEBUG"))) {
            assertThat(Nccl.parameter("NCCL_DEBUG")).isPresent();
            assertThat(Nccl.parameter("NCCL_NOTHING")).isEmpty();
        }
        GpuBuffer data = rig.ints(1 << 20, i -> i + rig.rank);
        Consumer<StreamCollectives> once = calls -> calls.allReduce(data, ReduceOp.SUM);
        if (!lacks("2.22.3", 22_203, () -> Nccl.estimate(rig.ordered(), once))) {
            Duration one = Nccl.estimate(rig.ordered(), once);
            System.out.println("an allreduce of 4 MiB is estimated at " + one);
            assertThat(one).isPositive();
            assertThat(Nccl.estimate(rig.ordered(), once.andThen(once)))
                    .isCloseTo(one.multipliedBy(2), Duration.ofNanos(2));
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> Nccl.estimate(rig.ordered(), calls -> calls.allReduce(data, ReduceOp.XOR)))
                    .withMessageContaining("has no model");
        }
        rig.expect(data, i -> i + rig.rank);
        CallScenarios.route(rig, true);
    }

    /** The key is the whole process's, so this scenario comes last. */
    static void encryption(TestGroups rig) {
        if (!lacks("2.32.3", 23_203, () -> Nccl.setEncryption("a key"))) {
            Nccl.setEncryption("a key");
            CallScenarios.route(rig, true);
        }
    }

    static void suspend(TestGroups rig) {
        CallScenarios.route(rig, true);
        if (lacks("2.29.7", 22_907, () -> Nccl.suspend(rig.group))) {
            return;
        }
        GpuBuffer data = rig.ints(1 << 18, i -> i + rig.rank);
        rig.group.allReduce(data, ReduceOp.MAX);
        try (GpuGraph graph = rig.stream.capture(() -> rig.ordered().allReduce(data, ReduceOp.SUM))) {
            long free = rig.device.freeBytes();
            Nccl.MemoryUse awake = Nccl.memoryUse(rig.group);
            Nccl.suspend(rig.group);
            Nccl.suspend(rig.group);
            System.out.println(awake + "; suspending freed " + (rig.device.freeBytes() - free >> 20) + " MiB");
            assertThat(awake.suspendableBytes()).isPositive();
            assertThat(List.of(awake.suspended(), Nccl.memoryUse(rig.group).suspended()))
                    .containsExactly(false, true);
            for (Runnable call : List.<Runnable>of(
                    () -> rig.group.allReduce(data, ReduceOp.SUM),
                    () -> rig.ordered().barrier(),
                    () -> graph.launch(rig.stream))) {
                assertThatIllegalStateException().isThrownBy(call::run).withMessageContaining("Nccl.resume");
            }
            Nccl.resume(rig.group);
            graph.launch(rig.stream);
            rig.expect(data, i -> rig.size * (i + rig.size - 1));
        }
        CallScenarios.route(rig, true);
    }

    static void options(TestGroups rig) {
        GpuBuffer in = rig.ints(1000, i -> i);
        GpuBuffer out = rig.ints(1000, _ -> -1);
        GpuBuffer scale = rig.ints(1, _ -> rig.rank);
        Kernel next = DeviceScenarios.affine(scale, 1, 1);
        StreamCollectives scaled = Nccl.withScale(rig.ordered(), scale);
        rig.ordered().barrier();
        try (GpuGraph graph = rig.stream.capture(() -> {
            next.launch(rig.stream);
            scaled.allReduce(in, out, ReduceOp.SUM);
        })) {
            for (int run = 1; run <= 2; run++) {
                int steps = run;
                graph.launch(rig.stream);
                rig.expect(out, i -> i * rig.sum(rank -> rank + steps));
            }
        }
        assertThatIllegalArgumentException()
                .isThrownBy(() -> scaled.allReduce(in, out, ReduceOp.MAX))
                .withMessageContaining("only a SUM");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> scaled.allReduce(in.as(DataType.FLOAT32), ReduceOp.SUM))
                .withMessageContaining("the type of the elements");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> scaled.scan(in, out, ReduceOp.SUM))
                .withMessageContaining("cannot have NCCL's options");
        if (lacks("2.31.0", 23_100, () -> Nccl.withConfig(scaled, "maxCTAs=1"))) {
            return;
        }
        Nccl.withConfig(scaled, "maxCTAs=1, algSelection=ring,tree").allReduce(in, out, ReduceOp.SUM);
        rig.expect(out, i -> i * rig.sum(rank -> rank + 2));
        FailureScenarios.fails(
                rig,
                Reason.MISMATCH,
                "with the config {userProfilerTag=1}",
                own -> Nccl.withConfig(own.ordered(), "userProfilerTag=" + Math.min(own.rank, 1))
                        .allReduce(own.ints(8, i -> i), ReduceOp.SUM));
    }

    /** The borrower splits a communicator off the group's, as another library would make its own. */
    static void lendAndAdopt(TestGroups rig) {
        long raw = Nccl.lend(rig.group, comm -> {
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment cell = arena.allocate(JAVA_LONG);
                assertThat(Api.call(Symbol.SPLIT, comm, 0, rig.rank, cell.address(), MemorySegment.NULL))
                        .isZero();
                return cell.get(JAVA_LONG, 0);
            }
        });
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Nccl.adopt(rig.group, rig.device, rig.rank == 0 ? 0 : raw))
                .withMessageContaining("one is null where the group has rank 0 of");
        try (Group adopter = Nccl.adopt(rig.group, rig.device, raw);
                TestGroups own = new TestGroups(adopter)) {
            assertThat(Nccl.<Long>lend(adopter, comm -> comm)).isEqualTo(raw);
            CallScenarios.route(own, true);
        }
    }
}
