package dev.ringway.torch;

import static java.util.Objects.requireNonNull;

import dev.ringway.AsyncCollectives;
import dev.ringway.Blocks;
import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.ReduceOp;
import dev.ringway.Request;
import dev.ringway.StreamCollectives;
import dev.ringway.gpu.Device;
import dev.ringway.spi.Operation;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One collective or message on tensors. Python sends it as these words:
 *
 * <pre>
 * operation, whether it is on a list, root or peer, tag, operator, the bits of its factor, GPU or -1,
 * the number of buffers, the address, count and type of each, the input's blocks, the output's blocks
 * </pre>
 *
 * @param buffers the input and the output, or the one buffer of a broadcast or a message, or a list that is worked on in place
 */
record TensorCall(
        Operation operation,
        boolean isList,
        int peer,
        int tag,
        ReduceOp op,
        @Nullable Device device,
        List<Buffer> buffers,
        @Nullable Blocks inBlocks,
        @Nullable Blocks outBlocks) {
    private static final Operation[] OPERATIONS = Operation.values();
    private static final DataType[] TYPES = DataType.values();
    private static final ReduceOp.Kind[] KINDS = ReduceOp.Kind.values();

    static TensorCall read(Words words) {
        Operation operation = words.nextOf(OPERATIONS);
        boolean isList = words.next() != 0;
        int peer = words.nextInt();
        int tag = words.nextInt();
        ReduceOp op = operatorOf(words.nextOf(KINDS), Double.longBitsToDouble(words.next()));
        int index = words.nextInt();
        Device device = index < 0 ? null : Device.of(index);
        List<Buffer> buffers = new ArrayList<>();
        for (int left = words.nextInt(); left > 0; left--) {
            long address = words.next();
            long count = words.next();
            DataType type = words.nextOf(TYPES);
            buffers.add(
                    device == null
                            ? Buffer.of(Words.memory(address, count * type.byteSize()), type)
                            : device.wrap(address, type, count));
        }
        return new TensorCall(
                operation, isList, peer, tag, op, device, buffers, words.nextBlocks(), words.nextBlocks());
    }

    private static ReduceOp operatorOf(ReduceOp.Kind kind, double factor) {
        return switch (kind) {
            case SUM -> ReduceOp.SUM;
            case AVERAGE -> ReduceOp.AVERAGE;
            case PRODUCT -> ReduceOp.PRODUCT;
            case MIN -> ReduceOp.MIN;
            case MAX -> ReduceOp.MAX;
            case AND -> ReduceOp.AND;
            case OR -> ReduceOp.OR;
            case XOR -> ReduceOp.XOR;
            case SCALED_SUM -> ReduceOp.scaledSum(factor);
            case USER_DEFINED -> throw new IllegalArgumentException("PyTorch has no user-defined operators");
        };
    }

    private Buffer in() {
        return buffers.getFirst();
    }

    private Buffer out() {
        return buffers.getLast();
    }

    Request start(AsyncCollectives calls) {
        return switch (operation) {
            case ALL_REDUCE -> isList ? calls.allReduce(buffers, op) : calls.allReduce(in(), out(), op);
            case BROADCAST -> calls.broadcast(out(), peer);
            case REDUCE -> calls.reduce(in(), out(), op, peer);
            case ALL_GATHER ->
                outBlocks == null ? calls.allGather(in(), out()) : calls.allGather(in(), out(), outBlocks);
            case GATHER -> calls.gather(in(), out(), peer);
            case SCATTER -> calls.scatter(in(), out(), peer);
            case REDUCE_SCATTER ->
                inBlocks == null
                        ? calls.reduceScatter(in(), out(), op)
                        : calls.reduceScatter(in(), inBlocks, out(), op);
            case ALL_TO_ALL -> calls.allToAll(in(), requireNonNull(inBlocks), out(), requireNonNull(outBlocks));
            case BARRIER -> calls.barrier();
            case SEND -> calls.send(in(), peer, tag);
            case RECEIVE -> calls.receive(out(), peer, tag);
            default -> throw new IllegalArgumentException("PyTorch has no " + operation);
        };
    }

    void enqueue(StreamCollectives calls) {
        switch (operation) {
            case ALL_REDUCE -> {
                if (isList) {
                    calls.allReduce(buffers, op);
                } else {
                    calls.allReduce(in(), out(), op);
                }
            }
            case BROADCAST -> calls.broadcast(out(), peer);
            case REDUCE -> calls.reduce(in(), out(), op, peer);
            case ALL_GATHER -> {
                if (outBlocks == null) {
                    calls.allGather(in(), out());
                } else {
                    calls.allGather(in(), out(), outBlocks);
                }
            }
            case GATHER -> calls.gather(in(), out(), peer);
            case SCATTER -> calls.scatter(in(), out(), peer);
            case REDUCE_SCATTER -> {
                if (inBlocks == null) {
                    calls.reduceScatter(in(), out(), op);
                } else {
                    calls.reduceScatter(in(), inBlocks, out(), op);
                }
            }
            case ALL_TO_ALL -> calls.allToAll(in(), requireNonNull(inBlocks), out(), requireNonNull(outBlocks));
            default -> throw new IllegalArgumentException(operation + " is not put on a stream");
        }
    }
}
