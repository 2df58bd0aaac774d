package dev.ringway.internal.group;

import static java.util.Objects.requireNonNull;

import dev.ringway.Blocks;
import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.ReduceOp;
import dev.ringway.internal.memory.HostBuffer;
import dev.ringway.spi.Accelerator;
import dev.ringway.spi.DeviceBuffer;
import dev.ringway.spi.DeviceStream;
import dev.ringway.spi.Operation;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Checks a call's arguments and works out what follows from them, before anything is sent. Immutable. */
final class Arguments {
    /** The longest block of a call whose buffers stay reachable until the next call. */
    private static final long MOST_KEPT_BYTES = 64 << 10;

    private final int rank;
    private final int size;

    Arguments(int rank, int size) {
        this.rank = rank;
        this.size = size;
    }

    /** Fills in a collective. A broadcast's buffer is its output. */
    void collective(
            GroupCall call,
            Operation operation,
            @Nullable Buffer in,
            @Nullable Blocks inBlocks,
            @Nullable Buffer out,
            @Nullable Blocks outBlocks,
            boolean uneven,
            @Nullable ReduceOp op,
            int root) {
        call.forget();
        call.operation = operation;
        if (root < 0 || root >= size) {
            throw refusal(call, "root " + root + " is not among the ranks 0 to " + (size - 1));
        }
        boolean hasIn = operation != Operation.BARRIER
                && operation != Operation.BROADCAST
                && (operation != Operation.SCATTER || rank == root);
        boolean hasOut = operation != Operation.BARRIER
                && ((operation != Operation.REDUCE && operation != Operation.GATHER) || rank == root);
        call.in = hasIn ? usable(call, in, "the input", false) : null;
        call.out = hasOut
                ? usable(
                        call,
                        out,
                        hasIn ? "the output" : "the buffer",
                        operation != Operation.BROADCAST || rank != root)
                : null;
        call.inBlocks =
                uneven && hasIn && operation.cutsInput() ? fitting(call, inBlocks, requireNonNull(in), false) : null;
        call.outBlocks =
                uneven && hasOut && operation.cutsOutput() ? fitting(call, outBlocks, requireNonNull(out), true) : null;
        call.uneven = uneven;
        call.op = op;
        call.peer = root;
        call.tag = 0;
        call.inPlace = false;
        call.device = deviceOf(hasIn ? in : out);
        if (call.in != null && call.out != null) {
            pair(call, call.in, call.out);
        } else {
            Buffer only = hasIn ? in : out;
            call.type = only == null ? DataType.INT8 : only.type();
            call.count = only == null || uneven ? 0 : only.count();
        }
        if (operation.reduces() && (op == null || !op.supports(call.type))) {
            throw refusal(
                    call,
                    op == null
                            ? "the operator is null"
                            : op + " is not defined for " + call.type
                                    + (call.type == DataType.BOOL ? "; use AND, OR or XOR" : ""));
        }
    }

    /**
     * Fills in an even collective. Programs repeat their calls, and checking a short one is a tenth of its time, so its
     * arguments are kept. Buffers are immutable, so of the same ones only their life needs checking again.
     */
    void evenCollective(
            GroupCall call,
            Operation operation,
            @Nullable Buffer in,
            @Nullable Buffer out,
            @Nullable ReduceOp op,
            int root) {
        if (call.isKept() && call.isOf(operation, in, out, op, root) && isAlive(in) && isAlive(out)) {
            return;
        }
        collective(call, operation, in, null, out, null, false, op, root);
        if (call.device == null && call.count * call.type.byteSize() <= MOST_KEPT_BYTES) {
            call.keep();
        }
    }

    private static boolean isAlive(@Nullable Buffer kept) {
        return kept == null || ((HostBuffer) kept).isUsable();
    }

    /** Fills in an allreduce with a bias. */
    void biased(GroupCall call, Buffer in, Buffer out, ReduceOp op, Buffer bias) {
        collective(call, Operation.ALL_REDUCE, in, null, out, null, false, op, 0);
        usable(call, bias, "the bias", false);
        if (bias.type() != call.type || bias.count() != call.count) {
            throw refusal(
                    call,
                    "the bias is " + bias.type() + " x " + bias.count() + " but the output is " + call.type + " x "
                            + call.count);
        }
        requireOnePlace(call, bias);
        if (overlap(bias, out)) {
            throw refusal(call, "the bias and the output overlap");
        }
        call.bias = bias;
    }

    /** Checks that a call which has been filled in can be ordered on a stream. */
    void onStream(GroupCall call, DeviceStream stream) {
        if (call.operation == Operation.BARRIER) {
            call.device = stream.device();
        }
        if (call.device == null) {
            throw refusal(call, "a stream-ordered call takes device buffers; for host memory use the group itself");
        }
        if (!call.device.equals(stream.device())) {
            throw refusal(call, "the buffers are on " + call.device + " but the stream is on " + stream.device());
        }
        if (call.operation == Operation.RECEIVE && call.peer == Group.ANY_SOURCE) {
            throw refusal(call, "a stream-ordered receive must name its sender; for ANY_SOURCE use the group itself");
        }
        // A stream that has been closed throws here, before anything is sent.
        var _ = stream.handle();
    }

    void message(GroupCall call, Operation operation, @Nullable Buffer data, int peer, int tag) {
        boolean sends = operation == Operation.SEND;
        call.forget();
        call.operation = operation;
        if (peer >= size || (peer < 0 && (sends || peer != Group.ANY_SOURCE))) {
            throw refusal(call, "rank " + peer + " is not among the ranks 0 to " + (size - 1));
        }
        if (tag < 0 && (sends || tag != Group.ANY_TAG)) {
            throw refusal(call, "tag " + tag + " is negative");
        }
        Buffer buffer = operation == Operation.PROBE ? null : usable(call, data, "the buffer", !sends);
        call.in = sends ? buffer : null;
        call.out = sends ? null : buffer;
        call.inBlocks = null;
        call.outBlocks = null;
        call.uneven = false;
        call.inPlace = false;
        call.op = null;
        call.device = deviceOf(buffer);
        call.type = buffer == null ? DataType.INT8 : buffer.type();
        call.count = buffer == null ? 0 : buffer.count();
        call.peer = peer;
        call.tag = tag;
    }

    void exchange(Task task, Buffer in, int destination, int sendTag, Buffer out, int source, int receiveTag) {
        message(task.call, Operation.RECEIVE, out, source, receiveTag);
        message(task.addSend(), Operation.SEND, in, destination, sendTag);
        requireApart(in, out);
    }

    void requireApart(Buffer in, Buffer out) {
        if (overlap(in, out)) {
            throw new IllegalArgumentException("sendReceive on rank " + rank + ": the input and the output overlap");
        }
    }

    /** Refuses memory that another thread may not touch. */
    void requireShareable(GroupCall call) {
        if ((call.in instanceof HostBuffer in && in.isConfined())
                || (call.out instanceof HostBuffer out && out.isConfined())
                || (call.bias instanceof HostBuffer bias && bias.isConfined())) {
            throw refusal(
                    call,
                    "an async call cannot use memory of a confined arena; use Arena.ofShared(), Arena.ofAuto() or Group.allocate");
        }
    }

    private void pair(GroupCall call, Buffer in, Buffer out) {
        if (in.type() != out.type()) {
            throw refusal(call, "the input is " + in.type() + " but the output is " + out.type());
        }
        requireOnePlace(call, out);
        call.type = in.type();
        boolean cutsIn = call.operation.cutsInput();
        boolean cutsOut = call.operation.cutsOutput();
        long inBlock = ownCount(call, in, cutsIn, call.inBlocks);
        long outBlock = ownCount(call, out, cutsOut, call.outBlocks);
        if (inBlock != outBlock) {
            throw refusal(
                    call, sideOf("input", in, cutsIn, inBlock) + ", but " + sideOf("output", out, cutsOut, outBlock));
        }
        call.count = call.uneven ? longest(call.sharedBlocks()) : inBlock;
        if (overlap(in, out)) {
            // Where only one side has blocks, in place means that the other is this rank's block of it.
            long inStart =
                    addressOf(in) + (cutsIn && !cutsOut ? ownOffset(call.inBlocks, inBlock) * call.type.byteSize() : 0);
            long outStart = addressOf(out)
                    + (cutsOut && !cutsIn ? ownOffset(call.outBlocks, outBlock) * call.type.byteSize() : 0);
            if (inStart != outStart || (cutsIn && cutsOut && !Objects.equals(call.inBlocks, call.outBlocks))) {
                throw refusal(
                        call,
                        "the input and the output partly overlap; use separate memory, or "
                                + (cutsIn == cutsOut
                                        ? "the same buffer" + (call.uneven ? " and blocks" : "") + " for both"
                                        : "make the smaller one this rank's block of the larger"));
            }
            call.inPlace = true;
        }
    }

    private static @Nullable Accelerator deviceOf(@Nullable Buffer buffer) {
        return buffer == null || buffer instanceof HostBuffer ? null : ((DeviceBuffer) buffer).device();
    }

    private void requireOnePlace(GroupCall call, Buffer other) {
        Accelerator place = deviceOf(other);
        if (!Objects.equals(place, call.device)) {
            throw refusal(
                    call,
                    place == null || call.device == null
                            ? "one buffer is in host memory and the other on a GPU"
                            : "one buffer is on " + call.device + " and the other on " + place);
        }
    }

    private String sideOf(String name, Buffer buffer, boolean cut, long ownCount) {
        return "the " + name + " has " + buffer.count() + " elements"
                + (cut ? ", with " + ownCount + " in this rank's block of " + size : "");
    }

    private long ownCount(GroupCall call, Buffer buffer, boolean cut, @Nullable Blocks blocks) {
        if (!cut || blocks != null) {
            return blocks == null ? buffer.count() : blocks.count(rank);
        }
        long block = buffer.count() / size;
        if (block * size != buffer.count()) {
            throw refusal(
                    call,
                    buffer.count() + " elements do not make " + size + " equal blocks; pass Blocks for uneven ones");
        }
        return block;
    }

    private long ownOffset(@Nullable Blocks blocks, long evenCount) {
        return blocks == null ? rank * evenCount : blocks.offset(rank);
    }

    private static long longest(@Nullable Blocks blocks) {
        long longest = 0;
        for (int i = 0; blocks != null && i < blocks.size(); i++) {
            longest = Math.max(longest, blocks.count(i));
        }
        return longest;
    }

    private Blocks fitting(GroupCall call, @Nullable Blocks blocks, Buffer buffer, boolean written) {
        if (blocks == null || blocks.size() != size) {
            throw refusal(
                    call,
                    (blocks == null ? "the blocks are null" : "there are " + blocks.size() + " blocks")
                            + " in a group of " + size + " ranks");
        }
        if (blocks.extent() > buffer.count()) {
            throw refusal(call, "the blocks reach to element " + blocks.extent() + " of a buffer of " + buffer.count());
        }
        // In place, a reduce-scatter writes to a block of its input.
        if ((written || call.operation == Operation.REDUCE_SCATTER) && blocks.isOverlapping()) {
            throw refusal(call, "the blocks overlap each other: " + blocks);
        }
        return blocks;
    }

    private Buffer usable(GroupCall call, @Nullable Buffer buffer, String role, boolean written) {
        if (buffer == null) {
            throw refusal(call, role + " is null");
        }
        if (buffer instanceof HostBuffer host) {
            if (!host.isUsable()) {
                throw refusal(call, role + " has been closed, or its arena is confined to another thread");
            }
            if (written && host.isReadOnly()) {
                throw refusal(call, role + " is read-only");
            }
        } else if (!((DeviceBuffer) buffer).isOpen()) {
            throw refusal(call, role + " has been closed");
        }
        return buffer;
    }

    private static boolean overlap(Buffer a, Buffer b) {
        long aStart = addressOf(a);
        long bStart = addressOf(b);
        return Math.max(aStart, bStart)
                        < Math.min(
                                aStart + a.count() * a.type().byteSize(),
                                bStart + b.count() * b.type().byteSize())
                && (a instanceof HostBuffer first
                        ? b instanceof HostBuffer second && first.sharesOriginWith(second)
                        : b instanceof DeviceBuffer);
    }

    private static long addressOf(Buffer buffer) {
        return buffer instanceof HostBuffer host ? host.address() : ((DeviceBuffer) buffer).address();
    }

    IllegalArgumentException refusal(GroupCall call, String problem) {
        return new IllegalArgumentException(call.operation.methodName() + " on rank " + rank + ": " + problem);
    }
}
