package dev.ringway.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.Blocks;
import dev.ringway.Buffer;
import dev.ringway.ReduceOp;
import dev.ringway.internal.call.ArgumentChecker;
import dev.ringway.internal.call.GroupCall;
import dev.ringway.internal.config.Settings;
import dev.ringway.internal.engine.algorithm.AlgorithmRules;
import dev.ringway.internal.engine.algorithm.AlgorithmSelector;
import dev.ringway.internal.engine.plan.CostModel;
import dev.ringway.internal.engine.plan.Step;
import dev.ringway.internal.engine.plan.Topology;
import dev.ringway.internal.transport.Lanes;
import dev.ringway.spi.Operation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PlannerTest {
    private static final int SIZE = 4;
    private static final int RANK = 1;

    private static Engine engine() {
        CostModel costs = new CostModel(
                new Topology(Collections.nCopies(SIZE, "host")), CostModel.Link.SHARED_MEMORY, CostModel.Link.NETWORK);

        AlgorithmRules bySize = new AlgorithmRules("direct,allReduce=ring@1K");
        return new Engine(
                RANK,
                new Engine.Options(new AlgorithmSelector(costs, bySize), false, 0, Settings.SingleCopy.NEVER, () -> 0),
                Lanes.NONE,
                Lanes.NONE);
    }

    private static GroupCall call(Operation operation, Buffer in, Buffer out, Blocks blocks, int root) {
        GroupCall call = new GroupCall();
        ReduceOp op = operation.reduces() ? ReduceOp.SUM : null;
        new ArgumentChecker(RANK, SIZE).collective(call, operation, in, blocks, out, blocks, blocks != null, op, root);
        return call;
    }

    private static Buffer ints(int count) {
        return Buffer.of(new int[count]);
    }

    private static List<List<Step>> stepsOf(Engine engine, Schedule schedule, GroupCall call) {
        engine.prepare(call, schedule);
        return Stream.of(schedule.rounds)
                .map(round -> Stream.of(round).map(cursor -> cursor.step).toList())
                .toList();
    }

    /** The calls differ, in turn, in their algorithm, placement, operation, root and evenness. */
    @Test
    void aCachedPlanIsThatOfANewPlannerWhicheverPartOfItsKeyChanges() {
        Buffer shared = ints(8);
        List<GroupCall> calls = List.of(
                call(Operation.ALL_REDUCE, ints(8), ints(8), null, 0),
                call(Operation.ALL_REDUCE, ints(800), ints(800), null, 0),
                call(Operation.ALL_REDUCE, shared, shared, null, 0),
                call(Operation.SCAN, ints(8), ints(8), null, 0),
                call(Operation.EXCLUSIVE_SCAN, ints(8), ints(8), null, 0),
                call(Operation.SCATTER, ints(8), ints(2), null, 0),
                call(Operation.SCATTER, ints(8), ints(2), null, 1),
                call(Operation.SCATTER, ints(8), ints(2), Blocks.of(2, 2, 2, 2), 1));
        List<List<List<Step>>> fresh = new ArrayList<>();
        for (GroupCall call : calls) {
            try (Engine engine = engine()) {
                fresh.add(stepsOf(engine, new Schedule(), call));
            }
        }
        assertThat(fresh).doesNotHaveDuplicates();

        Schedule reused = new Schedule();
        try (Engine engine = engine()) {
            for (int pass = 0; pass < 2; pass++) {
                assertThat(calls.stream().map(call -> stepsOf(engine, reused, call)))
                        .isEqualTo(fresh);
            }
        }
    }
}
