package dev.ringway.testkit;

import dev.ringway.Collectives;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.ReduceOp;
import dev.ringway.spi.Operation;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Checks a group against a scalar oracle: every collective and its uneven form, every type and operator, awkward counts,
 * in place and not, blocking and async, with ranks that differ in memory; then repeated calls, lists, messages, splits and shorthands.
 * Immutable.
 *
 * {@snippet :
 * Group.runLocal(3, GroupConfig.fromEnvironment().withBackend("mine"), Conformance.standard()::check);
 * }
 */
public final class Conformance {
    private static final int[] AWKWARD_COUNTS = {0, 1, 2, 3, 7, 13, 64, 129, 1021, 8193};

    /** Enough for several tiles, and to fill any ring. */
    private static final int LONG_COUNT = 700_001;

    private final List<Memory> memories;
    private final Set<Operation> operations;
    private final BiPredicate<DataType, ReduceOp> reductions;
    private final @Nullable Function<Group, Collectives> form;

    private Conformance(
            List<Memory> memories,
            Set<Operation> operations,
            BiPredicate<DataType, ReduceOp> reductions,
            @Nullable Function<Group, Collectives> form) {
        this.memories = List.copyOf(memories);
        this.operations = Set.copyOf(operations);
        this.reductions = reductions;
        this.form = form;
    }

    /** {@return the whole suite, on every kind of host memory} */
    public static Conformance standard() {
        return new Conformance(Memory.host(), EnumSet.allOf(Operation.class), (_, _) -> true, null);
    }

    /**
     * Runs the standard suite as one rank of a job, under any launcher.
     *
     * @param arguments none
     */
    public static void main(String[] arguments) {
        try (Group world = Group.join()) {
            int calls = standard().check(world);
            System.out.println("rank " + world.rank() + " of " + world.size() + " passed " + calls + " cases on "
                    + world.backend());
        }
    }

    /**
     * {@return this suite on other memory}
     *
     * @param kinds the kinds, which each rank picks among for each buffer
     */
    public Conformance on(List<Memory> kinds) {
        return new Conformance(kinds, operations, reductions, form);
    }

    /**
     * {@return a part of this suite} Messages are checked with {@code SEND}, and splits and shorthands with {@code
     * BARRIER}.
     *
     * @param some the operations to check
     */
    public Conformance only(Set<Operation> some) {
        return new Conformance(memories, some, reductions, form);
    }

    /**
     * {@return this suite without the reductions that a back end refuses}
     *
     * @param accepted whether to check an operator on a type
     */
    public Conformance reducing(BiPredicate<DataType, ReduceOp> accepted) {
        return new Conformance(memories, operations, accepted, form);
    }

    /**
     * {@return this suite with its collectives made through another form of the calls}
     *
     * @param view gives that form for a group; the memory's {@code read} must wait for its calls
     */
    public Conformance through(Function<Group, Collectives> view) {
        return new Conformance(memories, operations, reductions, view);
    }

    /**
     * Runs the suite. Every rank of the group calls this.
     *
     * @param group the group to check
     * @return the number of collective cases that passed
     * @throws AssertionError on the first wrong result, after aborting the group
     */
    public int check(Group group) {
        try {
            List<Case> cases = cases(group.size());
            cases.forEach(call -> new CollectiveCheck(group, call).run(memories, formOf(group)));
            cases.stream()
                    .map(Case::operation)
                    .distinct()
                    .filter(operation -> operation != Operation.BARRIER)
                    .forEach(operation -> RepeatChecks.run(group, operation));
            if (operations.contains(Operation.ALL_REDUCE)) {
                ListChecks.run(
                        group,
                        Operation.ALL_REDUCE,
                        memories,
                        type -> reductions.test(type, ReduceOp.SUM),
                        formOf(group));
            }
            if (operations.contains(Operation.BROADCAST)) {
                ListChecks.run(group, Operation.BROADCAST, memories, _ -> true, formOf(group));
            }
            if (operations.contains(Operation.SEND)) {
                new MessageChecks(group, memories).run();
            }
            if (operations.contains(Operation.BARRIER)) {
                Case sum = new Case(Operation.ALL_REDUCE, DataType.FLOAT32, ReduceOp.Kind.SUM, 1021, false, 1);
                GroupChecks.run(group, part -> new CollectiveCheck(part, sum).run(memories, formOf(part)));
            }
            return cases.size();
        } catch (AssertionError e) {
            group.abort(e);
            throw e;
        }
    }

    private @Nullable Collectives formOf(Group group) {
        return form == null ? null : form.apply(group);
    }

    private List<Case> cases(int size) {
        List<Case> cases = new ArrayList<>();
        SplittableRandom random = new SplittableRandom(size);
        for (Operation operation : Operation.values()) {
            if (!operation.isCollective() || !operations.contains(operation)) {
                continue;
            }
            boolean cut = operation.cutsInput() || operation.cutsOutput();
            List<Case> kinds = kindsOf(operation);
            ObjIntConsumer<Case> add = (kind, count) -> cases.add(new Case(
                    operation,
                    kind.type(),
                    kind.kind(),
                    count,
                    cut && cases.size() % 2 == 0,
                    random.nextLong(1L << 40)));
            kinds.forEach(kind -> add.accept(kind, 17 + random.nextInt(150)));
            for (int count : operation == Operation.BARRIER ? new int[0] : AWKWARD_COUNTS) {
                add.accept(kinds.get(random.nextInt(kinds.size())), count);
                add.accept(kinds.get(random.nextInt(kinds.size())), count);
            }
            for (DataType type : operation == Operation.BARRIER
                    ? List.<DataType>of()
                    : List.of(DataType.FLOAT32, DataType.BFLOAT16)) {
                kinds.stream()
                        .filter(kind -> kind.type() == type)
                        .findFirst()
                        .ifPresent(kind -> add.accept(kind, LONG_COUNT / Math.max(size, 2)));
            }
        }
        return cases;
    }

    /** Returns a case for each type and operator. */
    private List<Case> kindsOf(Operation operation) {
        List<Case> kinds = new ArrayList<>();
        for (DataType type : DataType.values()) {
            if (!operation.reduces()) {
                kinds.add(new Case(operation, type, null, 0, false, 0));
                continue;
            }
            for (ReduceOp.Kind kind : ReduceOp.Kind.values()) {
                ReduceOp op = Case.op(kind, 0);
                // The user-defined operator makes bytes that a boolean[] cannot hold.
                if (op.supports(type)
                        && reductions.test(type, op)
                        && !(type == DataType.BOOL && op.combiner() != null)) {
                    kinds.add(new Case(operation, type, kind, 0, false, 0));
                }
            }
        }
        return kinds;
    }

    static void require(@Nullable Object expected, @Nullable Object actual, String what) {
        if (!Objects.equals(expected, actual)) {
            throw new AssertionError(what + " is " + actual + ", not " + expected);
        }
    }
}
