package dev.ringway.mpi;

import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.GroupConfig;
import dev.ringway.ReduceOp;
import dev.ringway.internal.group.LiveGroup;
import dev.ringway.internal.spi.InternalCall;
import dev.ringway.internal.spi.StreamBackend;
import dev.ringway.natives.backend.CallSelector;
import dev.ringway.natives.backend.Capabilities;
import dev.ringway.spi.Call;
import dev.ringway.spi.Operation;
import dev.ringway.ucc.UccCapabilities;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes the tables of {@code docs/support.md} to a file, by asking each back end about each kind of call. */
final class SupportTable {
    private record Column(String name, Predicate<Call> onHost, Predicate<Call> onDevice, Predicate<Call> onStream) {
        static Column of(String name, Capabilities capabilities, Set<Operation> ordered) {
            CallSelector selector = new CallSelector(capabilities, 2, false, true, ordered);
            return new Column(name, selector::supports, selector::supportsOnDevice, selector::enqueues);
        }
    }

    private static final List<ReduceOp> OPERATORS = List.of(
            ReduceOp.SUM,
            ReduceOp.PRODUCT,
            ReduceOp.MIN,
            ReduceOp.MAX,
            ReduceOp.AVERAGE,
            ReduceOp.AND,
            ReduceOp.OR,
            ReduceOp.XOR,
            ReduceOp.scaledSum(2),
            ReduceOp.of("user-defined", (_, _, _) -> {}));

    private final List<Column> columns;
    private final StringBuilder text = new StringBuilder();

    private SupportTable(StreamBackend nccl) {
        columns = List.of(
                new Column("engine", _ -> false, _ -> false, _ -> false),
                new Column("nccl", nccl::supports, nccl::supportsOnDevice, nccl::enqueues),
                Column.of("ucc", new UccCapabilities(), EnumSet.allOf(Operation.class)),
                Column.of("mpi (Open MPI)", new MpiCapabilities(true), Set.of()),
                Column.of("mpi (others)", new MpiCapabilities(false), Set.of()));
    }

    public static void main(String[] arguments) throws IOException {
        try (Group group = Group.join(GroupConfig.fromEnvironment().withBackend("nccl"))) {
            Files.writeString(
                    Path.of(arguments[0]), new SupportTable((StreamBackend) ((LiveGroup) group).library()).write());
        }
    }

    private String write() {
        operations("host memory", (column, call) -> column.onHost().test(call) ? "native" : "engine");
        operations("device memory", SupportTable::onDevice);
        operations("a stream", SupportTable::onStream);
        for (Column column : columns.subList(1, columns.size())) {
            reductions(column);
        }
        return text.toString();
    }

    private static String onDevice(Column column, Call call) {
        if (call.operation().isCollective() && column.onDevice().test(call)) {
            return "native";
        }
        return call.count() == 0 ? "engine" : column.onHost().test(call) ? "staged, native" : "staged, engine";
    }

    private static String onStream(Column column, Call call) {
        if (call.operation() == Operation.PROBE) {
            return "refused";
        }
        return column.onDevice().test(call) && column.onStream().test(call) ? "native" : "waits";
    }

    private void operations(String place, BiFunction<Column, Call, String> cell) {
        heading(
                "Operations on " + place,
                Stream.concat(Stream.of("Operation"), columns.stream().map(Column::name)));
        for (Operation operation : Operation.values()) {
            for (boolean uneven :
                    operation.cutsInput() || operation.cutsOutput() ? List.of(false, true) : List.of(false)) {
                Call call = call(operation, uneven, DataType.FLOAT32, operation.reduces() ? ReduceOp.SUM : null);
                row(Stream.concat(
                        Stream.of("`" + operation.methodName() + "`" + (uneven ? ", uneven" : "")),
                        columns.stream().map(column -> cell.apply(column, call))));
            }
        }
    }

    private void reductions(Column column) {
        heading(
                "Reductions in " + column.name(),
                Stream.concat(
                        Stream.of("Type"),
                        OPERATORS.stream().map(op -> op.toString().replace("(2.0)", ""))));
        for (DataType type : DataType.values()) {
            row(Stream.concat(Stream.of("`" + type + "`"), OPERATORS.stream().map(op -> reduction(column, type, op))));
        }
    }

    private static String reduction(Column column, DataType type, ReduceOp op) {
        if (!op.supports(type)) {
            return "refused";
        }
        Call call = call(Operation.ALL_REDUCE, false, type, op);
        boolean device = column.onDevice().test(call);
        return column.onHost().test(call) ? (device ? "native" : "host") : (device ? "GPU" : "engine");
    }

    private void heading(String title, Stream<String> names) {
        List<String> cells = names.toList();
        text.append("\n## ").append(title).append("\n\n");
        row(cells.stream());
        text.append("|---".repeat(cells.size())).append("|\n");
    }

    private void row(Stream<String> cells) {
        text.append(cells.collect(Collectors.joining(" | ", "| ", " |\n")));
    }

    /** Returns a call that has only the facts which a back end may choose by. */
    private static Call call(Operation operation, boolean uneven, DataType type, ReduceOp op) {
        InvocationHandler facts = (_, method, _) -> switch (method.getName()) {
            case "operation" -> operation;
            case "isUneven" -> uneven;
            case "type" -> type;
            case "op" -> op;
            case "count" -> operation == Operation.BARRIER || operation == Operation.PROBE ? 0L : 1L << 20;
            case "peer" -> 1;
            case "bias" -> null;
            default ->
                throw new AssertionError(
                        "a back end has chosen by " + method.getName() + ", which may differ between ranks");
        };
        return (Call) Proxy.newProxyInstance(Call.class.getClassLoader(), new Class<?>[] {InternalCall.class}, facts);
    }
}
