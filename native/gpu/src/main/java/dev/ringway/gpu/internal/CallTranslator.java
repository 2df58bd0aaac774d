package dev.ringway.gpu.internal;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import dev.ringway.Blocks;
import dev.ringway.Buffer;
import dev.ringway.ReduceOp;
import dev.ringway.gpu.GpuBuffer;
import dev.ringway.gpu.GpuStream;
import dev.ringway.gpu.internal.binding.Api;
import dev.ringway.gpu.internal.binding.Symbol;
import dev.ringway.spi.Call;
import dev.ringway.spi.DeviceBuffer;
import dev.ringway.spi.Operation;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Translates one of Ringway's calls into calls of the library, inside an NCCL group if {@link #needsGroup} says so.
 * Each method returns the first result that is not a success. Owned by the holder of the communicator.
 */
final class CallTranslator {
    private final int rank;
    private final int size;
    private final GpuBuffer token;
    private final MemorySegment scalar = Arena.ofAuto().allocate(JAVA_LONG);
    private final MemorySegment created = Arena.ofAuto().allocate(JAVA_INT);

    /** RCCL asks that the counts of an all-to-all live until its stream has run. */
    private final List<MemorySegment> retained = new ArrayList<>();

    private long comm;
    private long stream;
    private @Nullable MemorySegment config;

    /** Makes a translator. Its barrier is an allreduce of one float, as PyTorch's is. */
    CallTranslator(int rank, int size, GpuBuffer token) {
        this.rank = rank;
        this.size = size;
        this.token = token;
    }

    /** Returns whether a call becomes several of the library's. */
    static boolean needsGroup(Call call) {
        return call.isUneven() || isMadeOfMessages(call);
    }

    /** Returns whether a call becomes sends and receives, and a copy of this rank's own block. */
    static boolean isMadeOfMessages(Call call) {
        return switch (call.operation()) {
            case GATHER -> call.isUneven() || !Api.has(Symbol.GATHER);
            case SCATTER -> call.isUneven() || !Api.has(Symbol.SCATTER);
            case ALL_TO_ALL -> !Api.has(call.isUneven() ? Symbol.RCCL_ALL_TO_ALL_V : Symbol.ALL_TO_ALL);
            default -> false;
        };
    }

    /** Returns the host memory that the library has been given since this method was last called, or null. */
    @Nullable
    List<MemorySegment> takeRetained() {
        List<MemorySegment> taken = retained.isEmpty() ? null : List.copyOf(retained);
        retained.clear();
        return taken;
    }

    /** Queues the copy of this rank's own block, for a call that {@link #isMadeOfMessages}. */
    void copyOwnBlock(Call call, GpuStream target) {
        Buffer in = call.in();
        Buffer out = call.out();
        if (in != null && out != null && !call.isInPlace()) {
            target.copy(
                    call.operation().cutsInput() ? ownBlock(call, in, call.inBlocks()) : in,
                    call.operation().cutsOutput() ? ownBlock(call, out, call.outBlocks()) : out);
        }
    }

    private Buffer ownBlock(Call call, Buffer buffer, @Nullable Blocks blocks) {
        return buffer.slice(offsetOf(call, blocks, rank), countOf(call, blocks, rank));
    }

    /**
     * Issues a call.
     *
     * @param input what to read, which may be a copy of the call's input
     */
    int issue(Call call, @Nullable Buffer input, long communicator, long streamHandle) {
        comm = communicator;
        stream = streamHandle;
        CallOptions options = CallOptions.of(call);
        config = options == null ? null : options.config();
        long in = addressOf(input);
        long out = addressOf(call.out());
        long bytes = call.count() * call.type().byteSize();
        if (isMadeOfMessages(call)) {
            return asMessages(call, in, out);
        }
        return switch (call.operation()) {
            case ALL_REDUCE, REDUCE, REDUCE_SCATTER -> reduction(call, in, out);
            case BROADCAST -> Api.rooted(Symbol.BROADCAST, out, out, bytes, call.peer(), comm, stream, config);
            case GATHER -> Api.rooted(Symbol.GATHER, in, out, bytes, call.peer(), comm, stream, config);
            case SCATTER -> Api.rooted(Symbol.SCATTER, in, out, bytes, call.peer(), comm, stream, config);
            case ALL_GATHER ->
                call.isUneven()
                        ? unevenAllGather(call, in, out)
                        : Api.exchange(Symbol.ALL_GATHER, in, out, bytes, comm, stream, config);
            case ALL_TO_ALL ->
                call.isUneven()
                        ? rcclAllToAll(call, in, out)
                        : Api.exchange(Symbol.ALL_TO_ALL, in, out, bytes, comm, stream, config);
            case BARRIER ->
                Api.allReduce(
                        token.address(),
                        token.address(),
                        1,
                        Reductions.typeOf(token.type()),
                        Reductions.SUM,
                        comm,
                        stream,
                        config);
            case SEND -> message(true, in, bytes, call.peer());
            case RECEIVE -> message(false, out, bytes, call.peer());
            case SCAN, EXCLUSIVE_SCAN, PROBE -> throw new IllegalStateException(Api.TITLE + " has no " + call);
        };
    }

    private int reduction(Call call, long in, long out) {
        ReduceOp op = requireNonNull(call.op());
        CallOptions options = CallOptions.of(call);
        GpuBuffer scale = options == null ? null : options.scale();
        if (scale == null && op.kind() != ReduceOp.Kind.SCALED_SUM) {
            return reduction(call, in, out, Reductions.opOf(call.type(), op));
        }
        scalar.set(JAVA_LONG, 0, Reductions.scalarOf(call.type(), op.factor()));
        int result = Api.call(
                Symbol.OP_CREATE,
                created,
                scale == null ? scalar.address() : scale.address(),
                Reductions.typeOf(call.type()),
                scale == null ? Api.SCALAR_ON_HOST : Api.SCALAR_ON_DEVICE,
                comm);
        if (result != Api.SUCCESS) {
            return result;
        }
        result = reduction(call, in, out, created.get(JAVA_INT, 0));
        return firstOf(result, Api.call(Symbol.OP_DESTROY, created.get(JAVA_INT, 0), comm));
    }

    private int reduction(Call call, long in, long out, int op) {
        int type = Reductions.typeOf(call.type());
        long count = Reductions.countOf(call.type(), call.count());
        if (call.operation() == Operation.ALL_REDUCE) {
            return Api.allReduce(in, out, count, type, op, comm, stream, config);
        }
        if (call.operation() == Operation.REDUCE) {
            return Api.reduce(in, out, count, type, op, call.peer(), comm, stream, config);
        }
        Blocks blocks = call.inBlocks();
        if (blocks == null) {
            return Api.reduceScatter(in, out, count, type, op, comm, stream, config);
        }
        int result = Api.SUCCESS;
        for (int root = 0; root < size && result == Api.SUCCESS; root++) {
            long block = in + blocks.offset(root) * call.type().byteSize();
            long length = Reductions.countOf(call.type(), blocks.count(root));
            result = Api.reduce(block, root == rank ? out : 0, length, type, op, root, comm, stream, config);
        }
        return result;
    }

    private int unevenAllGather(Call call, long in, long out) {
        Blocks blocks = requireNonNull(call.outBlocks());
        int width = call.type().byteSize();
        int result = Api.SUCCESS;
        for (int root = 0; root < size && result == Api.SUCCESS; root++) {
            long block = out + blocks.offset(root) * width;
            result = Api.rooted(
                    Symbol.BROADCAST,
                    root == rank ? in : block,
                    block,
                    blocks.count(root) * width,
                    root,
                    comm,
                    stream,
                    config);
        }
        return result;
    }

    private int rcclAllToAll(Call call, long in, long out) {
        MemorySegment lists = Arena.ofAuto().allocate(JAVA_LONG, 4L * size);
        retained.add(lists);
        int width = call.type().byteSize();
        for (int peer = 0; peer < size; peer++) {
            lists.setAtIndex(JAVA_LONG, peer, countOf(call, call.inBlocks(), peer) * width);
            lists.setAtIndex(JAVA_LONG, size + (long) peer, offsetOf(call, call.inBlocks(), peer) * width);
            lists.setAtIndex(JAVA_LONG, 2L * size + peer, countOf(call, call.outBlocks(), peer) * width);
            lists.setAtIndex(JAVA_LONG, 3L * size + peer, offsetOf(call, call.outBlocks(), peer) * width);
        }
        long step = (long) size * Long.BYTES;
        return Api.call(
                Symbol.RCCL_ALL_TO_ALL_V,
                in,
                lists,
                lists.asSlice(step),
                out,
                lists.asSlice(2 * step),
                lists.asSlice(3 * step),
                Api.BYTES,
                comm,
                stream);
    }

    private int asMessages(Call call, long in, long out) {
        int result = Api.SUCCESS;
        for (int peer = 0; peer < size && result == Api.SUCCESS; peer++) {
            if (peer != rank) {
                result = firstOf(
                        blockMessage(true, call, call.in(), in, call.inBlocks(), peer),
                        blockMessage(false, call, call.out(), out, call.outBlocks(), peer));
            }
        }
        return result;
    }

    /**
     * Sends or receives a call's data for one peer. That is a block, the whole buffer if the peer is the root, or
     * nothing.
     */
    private int blockMessage(
            boolean sends, Call call, @Nullable Buffer buffer, long address, @Nullable Blocks blocks, int peer) {
        int width = call.type().byteSize();
        if (buffer == null) {
            return Api.SUCCESS;
        }
        if (sends ? call.operation().cutsInput() : call.operation().cutsOutput()) {
            return message(
                    sends, address + offsetOf(call, blocks, peer) * width, countOf(call, blocks, peer) * width, peer);
        }
        return message(sends, address, peer == call.peer() ? buffer.count() * width : 0, peer);
    }

    /** Both ends skip an empty message, so ranks that exchange no data need no connection. */
    private int message(boolean sends, long address, long bytes, int peer) {
        return bytes == 0 ? Api.SUCCESS : Api.message(sends, address, bytes, peer, comm, stream);
    }

    private static long countOf(Call call, @Nullable Blocks blocks, int block) {
        return blocks == null ? call.count() : blocks.count(block);
    }

    private static long offsetOf(Call call, @Nullable Blocks blocks, int block) {
        // An empty block's offset may lie anywhere.
        return blocks == null ? block * call.count() : blocks.count(block) == 0 ? 0 : blocks.offset(block);
    }

    private static long addressOf(@Nullable Buffer buffer) {
        return buffer == null ? 0 : ((DeviceBuffer) buffer).address();
    }

    static int firstOf(int result, int next) {
        return result == Api.SUCCESS ? next : result;
    }
}
