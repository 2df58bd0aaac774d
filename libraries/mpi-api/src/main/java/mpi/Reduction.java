package mpi;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.util.Objects.requireNonNull;

import dev.ringway.Blocks;
import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.IndexedValues;
import dev.ringway.ReduceOp;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import mpi.Partition.Staged;
import org.jspecify.annotations.Nullable;

/**
 * One collective that combines data. A predefined operator becomes one of Ringway's.
 *
 * <p>Ringway applies a user's operator to pieces of a buffer, cut at any of its own elements. That serves long buffers
 * whose items have the size of such an element. In any other case the ranks' items are gathered where the result is
 * wanted, and combined there.
 */
final class Reduction {
    /** Below this size a user's function sees all items at once, which many programs take for granted. */
    private static final long MIN_PIECEWISE_BYTES = 64 << 10;

    /** Who gets which result. */
    enum Kind {
        TO_ROOT,
        TO_ALL,
        SCATTER,
        SCAN,
        EXCLUSIVE_SCAN
    }

    private final Communicator communicator;
    private final boolean blocking;
    private final Kind kind;
    private final int root;

    /** For a scatter, the number of items that each rank gets. */
    private final int[] counts;

    Reduction(Communicator communicator, boolean blocking, Kind kind, int root, int[] counts) {
        this.communicator = communicator;
        this.blocking = blocking;
        this.kind = kind;
        this.root = root;
        this.counts = counts;
    }

    /** {@code MPI_Reduce_local}. */
    static void local(Region in, Region inOut, Datatype type, Op op) {
        requireNativeOrder(Op.usable(op), in);
        requireNativeOrder(op, inOut);
        inOut.unpack(op.on(inOut, type).combine(in.pack(), inOut.pack(), in.count));
    }

    private static void requireNativeOrder(Op op, @Nullable Region region) {
        if (op.predefined != null && region instanceof MemoryRegion memory) {
            memory.requireNativeOrder();
        }
    }

    Request run(Region in, @Nullable Region out, Datatype type, Op op) {
        requireNativeOrder(Op.usable(op), in);
        requireNativeOrder(op, out);
        PredefinedOp predefined = op.predefined;
        if (predefined != null && predefined.findsLocation()) {
            return findLocations(in, out, predefined);
        }
        if (predefined != null) {
            return inRingway(in, out, predefined.forType(in.map));
        }
        Op.Combination combination = op.on(in, type);
        if (!(in instanceof MemoryRegion)) {
            return combineObjects(in, out, combination);
        }
        DataType carrier = carrierOf(in.map.size);
        return carrier != null && in.size() >= MIN_PIECEWISE_BYTES && !op.needsAllItems()
                ? combinePiecewise(in, out, combination, carrier)
                : gatherAndCombine(in, out, combination);
    }

    private Request inRingway(Region in, @Nullable Region out, ReduceOp op) {
        long elements = in.map.size / in.map.wireType.byteSize();
        if (!(out instanceof MemoryRegion target) || !(in instanceof MemoryRegion source)) {
            Buffer from = in.input();
            return start(from, unusedResult(from), op, elements, Staged.NOTHING);
        }
        Staged staged = Staged.output(target, false);
        Buffer from = source.coincides(target) && target.view() != null
                ? staged.buffer()
                : source.overlaps(target) ? in.copy() : in.input();
        return start(from, staged.buffer(), op, elements, staged.unpack());
    }

    /** Returns where a result goes that the program does not get. Ringway has one for rank 0 of an exclusive scan. */
    private @Nullable Buffer unusedResult(Buffer in) {
        return kind == Kind.TO_ROOT
                ? null
                : Buffer.of(Region.allocate(in.count() * in.type().byteSize()), in.type());
    }

    private Request findLocations(Region in, @Nullable Region out, PredefinedOp op) {
        Pairs pairs = Pairs.of(in.map);
        IndexedValues given = pairs.decode(in.pack());
        IndexedValues found = pairs.allocate((int) (out == null ? in.count : out.count));
        Runnable unpack = out == null ? Staged.NOTHING : () -> out.unpack(pairs.encode(found));
        return start(given.buffer(), found.buffer(), Pairs.operator(op, given), 1, unpack);
    }

    private static @Nullable DataType carrierOf(long itemSize) {
        return Stream.of(DataType.INT8, DataType.INT16, DataType.INT32, DataType.INT64, DataType.COMPLEX128)
                .filter(type -> type.byteSize() == itemSize)
                .findFirst()
                .orElse(null);
    }

    private Request combinePiecewise(Region in, @Nullable Region out, Op.Combination combination, DataType carrier) {
        ReduceOp op = ReduceOp.of("a user's MPI operator", (_, left, right) -> {
            long items = left.byteSize() / carrier.byteSize();
            byte[] result = combination.combine(left.toArray(JAVA_BYTE), right.toArray(JAVA_BYTE), items);
            left.copyFrom(MemorySegment.ofArray(result));
        });
        Buffer from = Buffer.of(in.pack(), carrier);
        if (out == null) {
            return start(from, unusedResult(from), op, 1, Staged.NOTHING);
        }
        byte[] result = Region.allocate(out.size());
        return start(from, Buffer.of(result, carrier), op, 1, () -> out.unpack(result));
    }

    /** Makes Ringway's reduction, in which an item is some number of elements. */
    private Request start(Buffer in, @Nullable Buffer out, ReduceOp op, long elements, Runnable unpack) {
        if (kind == Kind.TO_ROOT) {
            return communicator.collective(
                    blocking,
                    group -> group.reduce(in, out, op, root),
                    async -> async.reduce(in, out, op, root),
                    unpack);
        }
        Buffer to = requireNonNull(out);
        return communicator.collective(
                blocking,
                group -> {
                    switch (kind) {
                        case SCATTER -> group.reduceScatter(in, blocks(elements), to, op);
                        case SCAN -> group.scan(in, to, op);
                        case EXCLUSIVE_SCAN -> group.exclusiveScan(in, to, op);
                        default -> group.allReduce(in, to, op);
                    }
                },
                async -> switch (kind) {
                    case SCATTER -> async.reduceScatter(in, blocks(elements), to, op);
                    case SCAN -> async.scan(in, to, op);
                    case EXCLUSIVE_SCAN -> async.exclusiveScan(in, to, op);
                    default -> async.allReduce(in, to, op);
                },
                unpack);
    }

    private Blocks blocks(long elements) {
        return Blocks.of(
                Arrays.stream(counts).mapToLong(count -> count * elements).toArray());
    }

    private Request gatherAndCombine(Region in, @Nullable Region out, Op.Combination combination) {
        int part = (int) (out == null ? in : out).size();
        int ranks = communicator.size;
        boolean gathers = kind != Kind.TO_ROOT || out != null;
        byte[] all = Region.allocate(gathers ? (out == null ? in : out).size() * ranks : 0);
        DataType type = in.map.wireType;
        Buffer from = in.input();
        Buffer to = Buffer.of(all, type);
        Runnable fold = () -> fold(rank -> Arrays.copyOfRange(all, rank * part, (rank + 1) * part), out, combination);
        if (kind == Kind.SCATTER) {
            long[] received = new long[ranks];
            Arrays.fill(received, part / type.byteSize());
            Blocks sent = blocks(in.map.size / type.byteSize());
            return communicator.collective(
                    blocking,
                    group -> group.allToAll(from, sent, to, Blocks.of(received)),
                    async -> async.allToAll(from, sent, to, Blocks.of(received)),
                    fold);
        }
        return communicator.collective(
                blocking,
                kind == Kind.TO_ROOT ? group -> group.gather(from, to, root) : group -> group.allGather(from, to),
                async -> kind == Kind.TO_ROOT ? async.gather(from, to, root) : async.allGather(from, to),
                fold);
    }

    private Request combineObjects(Region in, @Nullable Region out, Op.Combination combination) {
        return new DataMovement(communicator, blocking).ofUnknownSize(group -> {
            List<byte[]> parts = switch (kind) {
                case TO_ROOT -> group.gatherBytes(in.pack(), root);
                case SCATTER -> {
                    Blocks blocks = blocks(1);
                    yield group.allToAllBytes(IntStream.range(0, counts.length)
                            .mapToObj(rank ->
                                    in.block(blocks.offset(rank), counts[rank]).pack())
                            .toList());
                }
                default -> group.allGatherBytes(in.pack());
            };
            fold(parts::get, out, combination);
        });
    }

    /** Combines the packed forms of the ranks that count for this one, from the lowest up. */
    private void fold(IntFunction<byte[]> parts, @Nullable Region out, Op.Combination combination) {
        if (out == null) {
            return;
        }
        int ranks = switch (kind) {
            case SCAN -> communicator.rank + 1;
            case EXCLUSIVE_SCAN -> communicator.rank;
            default -> communicator.size;
        };
        byte[] result = parts.apply(0);
        for (int rank = 1; rank < ranks; rank++) {
            result = combination.combine(result, parts.apply(rank), out.count);
        }
        out.unpack(result);
    }
}
