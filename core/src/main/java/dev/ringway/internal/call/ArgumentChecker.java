package dev.ringway.internal.call;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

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
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks the arguments of a call before anything is sent, and fills in a {@link GroupCall} with them and with what
 * follows from them. A bad argument throws {@link IllegalArgumentException}. Immutable.
 */
public final class ArgumentChecker {
    private final int rank;
    private final int size;

    public ArgumentChecker(int rank, int size) {
        this.rank = rank;
        this.size = size;
    }

    /**
     * Fills in a collective. A broadcast's buffer is its output. Arguments that this rank has no use for are ignored.
     */
    public void collective(
            GroupCall call,
            Operation operation,
            @Nullable Buffer in,
            @Nullable Blocks inBlocks,
            @Nullable Buffer out,
            @Nullable Blocks outBlocks,
            boolean uneven,
            @Nullable ReduceOp op,
            int root) {
        call.setOperation(operation);
        requireRoot(call, root);
        boolean hasIn = operation != Operation.BARRIER
                && operation != Operation.BROADCAST
                && (operation != Operation.SCATTER || rank == root);
        boolean hasOut = operation != Operation.BARRIER
                && ((operation != Operation.REDUCE && operation != Operation.GATHER) || rank == root);
        boolean writesOut = operation != Operation.BROADCAST || rank != root;
        Buffer input = hasIn ? usable(call, in, "the input", false) : null;
        Buffer output = hasOut ? usable(call, out, hasIn ? "the output" : "the buffer", writesOut) : null;
        call.inBlocks = uneven && input != null && operation.cutsInput() ? fitting(call, inBlocks, input, false) : null;
        call.outBlocks =
                uneven && output != null && operation.cutsOutput() ? fitting(call, outBlocks, output, true) : null;
        fill(call, input, output, uneven, op, root, 0);
        if (input != null && output != null) {
            checkPair(call, input, output);
        }
        if (operation.reduces()) {
            requireOperator(call, op, call.type());
        }
    }

    private void requireRoot(GroupCall call, int root) {
        if (root < 0 || root >= size) {
            throw refusal(call, "root " + root + " is not among the ranks 0 to " + (size - 1));
        }
    }

    private void requireOperator(GroupCall call, @Nullable ReduceOp op, @Nullable DataType type) {
        if (op == null) {
            throw refusal(call, "the operator is null");
        }
        if (type != null && !op.supports(type)) {
            throw refusal(
                    call, op + " is not defined for " + type + (type == DataType.BOOL ? "; use AND, OR or XOR" : ""));
        }
    }

    /** Fills in an allreduce or a broadcast on a list of buffers. */
    public void list(
            GroupCall call,
            Operation operation,
            @Nullable List<? extends Buffer> list,
            @Nullable ReduceOp op,
            int root) {
        call.setOperation(operation);
        requireRoot(call, root);
        if (list == null) {
            throw refusal(call, "the list is null");
        }
        if (operation.reduces()) {
            requireOperator(call, op, null);
        }
        fill(call, null, null, false, op, root, 0);
        Buffer[] buffers = list.toArray(new Buffer[0]);
        for (int i = 0; i < buffers.length; i++) {
            String problem = problemOf(buffers[i], operation.reduces() || rank != root);
            if (problem != null) {
                throw refusal(call, "buffer " + i + problem);
            }
            if (op != null) {
                requireOperator(call, op, buffers[i].type());
            }
            if (buffers[i] instanceof DeviceBuffer onDevice) {
                call.device = requireNonNullElse(call.device, onDevice.device());
                requireSameDevice(call, onDevice);
            }
        }
        int[] overlapping = Overlaps.within(buffers);
        if (overlapping != null) {
            throw refusal(call, "buffers " + overlapping[0] + " and " + overlapping[1] + " overlap");
        }
        call.list = buffers;
        call.layout = new ListLayout(buffers);
    }

    /** Fills in the part of a call on a list that works on one buffer, or on one bucket of them. */
    public void part(GroupCall part, GroupCall whole, Buffer buffer) {
        collective(part, whole.operation(), buffer, null, buffer, null, false, whole.op(), whole.peer);
        part.setOptions(whole.options());
    }

    /** Returns a call for each buffer of a list. Any other call is its own only part. */
    public List<GroupCall> partsOf(GroupCall call) {
        if (call.list == null) {
            return List.of(call);
        }
        List<GroupCall> parts = new ArrayList<>();
        for (Buffer buffer : call.list) {
            parts.add(new GroupCall());
            part(parts.getLast(), call, buffer);
        }
        return parts;
    }

    /** Fills in a barrier. */
    public void barrier(GroupCall call) {
        collective(call, Operation.BARRIER, null, null, null, null, false, null, 0);
    }

    /** Fills in an allreduce without a bias. */
    public void allReduce(GroupCall call, Buffer in, Buffer out, ReduceOp op) {
        collective(call, Operation.ALL_REDUCE, in, null, out, null, false, op, 0);
    }

    /** Adds a bias to an allreduce that has been filled in. */
    public void addBias(GroupCall call, Buffer bias) {
        usable(call, bias, "the bias", false);
        if (bias.type() != call.type() || bias.count() != call.count) {
            throw refusal(
                    call,
                    "the bias is " + bias.type() + " x " + bias.count() + " but the output is " + call.type() + " x "
                            + call.count);
        }
        requireSameDevice(call, bias);
        if (Overlaps.between(bias, requireNonNull(call.out))) {
            throw refusal(call, "the bias and the output overlap");
        }
        call.bias = bias;
    }

    /** Describes a peer that is outside a group of a size. */
    public static String noSuchPeer(int peer, int size) {
        return "rank " + peer + " is not among the ranks 0 to " + (size - 1)
                + "; for a neighbour that does not exist, pass Group.NO_PEER";
    }

    /** Fills in a send, a receive or a probe. */
    public void message(GroupCall call, Operation operation, @Nullable Buffer data, int peer, int tag) {
        boolean sends = operation == Operation.SEND;
        call.setOperation(operation);
        if (peer >= size || (peer < 0 && peer != Group.NO_PEER && (sends || peer != Group.ANY_SOURCE))) {
            throw refusal(call, noSuchPeer(peer, size));
        }
        if (tag < 0 && (sends || tag != Group.ANY_TAG)) {
            throw refusal(call, "tag " + tag + " is negative");
        }
        Buffer buffer = operation == Operation.PROBE
                        || call.purpose() == Purpose.RECEIVE_BYTES
                        || call.purpose() == Purpose.RECEIVE_ANY
                ? null
                : usable(call, data, "the buffer", !sends);
        call.inBlocks = null;
        call.outBlocks = null;
        fill(call, sends ? buffer : null, sends ? null : buffer, false, null, peer, tag);
    }

    /** Fills in a call on a window that has to wait for a peer. The window has checked its arguments. */
    public void windowAccess(GroupCall call, Operation operation, int peer) {
        call.setOperation(operation);
        fill(call, null, null, false, null, peer, 0);
    }

    /** Fills in the two halves of a {@code sendReceive}. */
    public void sendReceive(
            GroupCall send,
            Buffer in,
            int destination,
            int sendTag,
            GroupCall receive,
            Buffer out,
            int source,
            int receiveTag) {
        message(receive, Operation.RECEIVE, out, source, receiveTag);
        message(send, Operation.SEND, in, destination, sendTag);
        if (Overlaps.between(in, out)) {
            throw new IllegalArgumentException("sendReceive on rank " + rank + ": the input and the output overlap");
        }
    }

    /** Checks that a call which has been filled in can be ordered on a stream. */
    public void requireStreamable(GroupCall call, DeviceStream stream) {
        if (call.operation() == Operation.BARRIER || (call.list != null && call.list.length == 0)) {
            call.device = stream.device();
        }
        if (call.device == null
                || (call.list != null && !Stream.of(call.list).allMatch(DeviceBuffer.class::isInstance))) {
            throw refusal(call, "a stream-ordered call takes device buffers; for host memory use the group itself");
        }
        if (!call.device.equals(stream.device())) {
            throw refusal(call, "the buffers are on " + call.device + " but the stream is on " + stream.device());
        }
        if (call.operation() == Operation.RECEIVE && call.peer == Group.ANY_SOURCE) {
            throw refusal(call, "a stream-ordered receive must name its sender; for ANY_SOURCE use the group itself");
        }
        // A stream that has been closed throws here, before anything is sent.
        var _ = stream.handle();
    }

    /** Checks that another thread may access the memory of a call which has been filled in. */
    public void requireShareable(GroupCall call) {
        if (isConfined(call)) {
            throw refusal(
                    call,
                    "an async call cannot use memory of a confined arena; use Arena.ofShared(), Arena.ofAuto() or Group.allocate");
        }
    }

    /** Returns whether only this thread may access some memory of a call which has been filled in. */
    public static boolean isConfined(GroupCall call) {
        boolean confined = isConfined(call.in) || isConfined(call.out) || isConfined(call.bias);
        for (int i = 0; call.list != null && i < call.list.length; i++) {
            confined |= isConfined(call.list[i]);
        }
        return confined;
    }

    private static boolean isConfined(@Nullable Buffer buffer) {
        return buffer instanceof HostBuffer host && host.isConfined();
    }

    private static void fill(
            GroupCall call,
            @Nullable Buffer in,
            @Nullable Buffer out,
            boolean uneven,
            @Nullable ReduceOp op,
            int peer,
            int tag) {
        Buffer any = in != null ? in : out;
        call.in = in;
        call.out = out;
        call.bias = null;
        call.device = deviceOf(any);
        call.setType(any == null ? DataType.INT8 : any.type());
        call.count = any == null || uneven ? 0 : any.count();
        call.uneven = uneven;
        call.inPlace = false;
        call.setOp(op);
        call.peer = peer;
        call.tag = tag;
    }

    /** Checks that an input and an output fit each other, and works out the count and whether the call is in place. */
    @SuppressWarnings("ReferenceEquality")
    private void checkPair(GroupCall call, Buffer in, Buffer out) {
        boolean cutsIn = call.operation().cutsInput();
        boolean cutsOut = call.operation().cutsOutput();
        if (in == out && !cutsIn && !cutsOut) {
            call.inPlace = call.count > 0;
            return;
        }
        if (in.type() != out.type()) {
            throw refusal(call, "the input is " + in.type() + " but the output is " + out.type());
        }
        requireSameDevice(call, out);
        long inBlock = ownCount(call, in, cutsIn, call.inBlocks);
        long outBlock = ownCount(call, out, cutsOut, call.outBlocks);
        if (inBlock != outBlock) {
            throw refusal(
                    call,
                    describe("input", in, cutsIn, inBlock) + ", but " + describe("output", out, cutsOut, outBlock));
        }
        call.count = call.uneven ? longest(call.sharedBlocks()) : inBlock;
        if (in instanceof HostBuffer one && out instanceof HostBuffer other
                ? one.overlaps(other)
                : Overlaps.between(in, out)) {
            requireInPlace(call, in, out, inBlock);
            call.inPlace = true;
        }
    }

    private void requireInPlace(GroupCall call, Buffer in, Buffer out, long ownCount) {
        boolean cutsIn = call.operation().cutsInput();
        boolean cutsOut = call.operation().cutsOutput();
        int width = in.type().byteSize();
        // Where only one side has blocks, in place means that the other side is this rank's block of it.
        long inStart = Overlaps.startOf(in) + (cutsIn && !cutsOut ? ownOffset(call.inBlocks, ownCount) * width : 0);
        long outStart = Overlaps.startOf(out) + (cutsOut && !cutsIn ? ownOffset(call.outBlocks, ownCount) * width : 0);
        if (inStart != outStart || (cutsIn && cutsOut && !Objects.equals(call.inBlocks, call.outBlocks))) {
            throw refusal(
                    call,
                    "the input and the output partly overlap; use separate memory, or "
                            + (cutsIn == cutsOut
                                    ? "the same buffer" + (call.uneven ? " and blocks" : "") + " for both"
                                    : "make the smaller one this rank's block of the larger"));
        }
    }

    private static @Nullable Accelerator deviceOf(@Nullable Buffer buffer) {
        return buffer == null || buffer instanceof HostBuffer ? null : ((DeviceBuffer) buffer).device();
    }

    private void requireSameDevice(GroupCall call, Buffer other) {
        Accelerator device = deviceOf(other);
        if (!Objects.equals(device, call.device)) {
            throw refusal(
                    call,
                    device == null || call.device == null
                            ? "one buffer is in host memory and the other on a GPU"
                            : "one buffer is on " + call.device + " and the other on " + device);
        }
    }

    private String describe(String role, Buffer buffer, boolean cut, long ownCount) {
        return "the " + role + " has " + buffer.count() + " elements"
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
        if ((written || call.operation() == Operation.REDUCE_SCATTER) && blocks.isOverlapping()) {
            throw refusal(call, "the blocks overlap each other: " + blocks);
        }
        return blocks;
    }

    private Buffer usable(GroupCall call, @Nullable Buffer buffer, String role, boolean written) {
        String problem = problemOf(buffer, written);
        if (problem != null) {
            throw refusal(call, role + problem);
        }
        return requireNonNull(buffer);
    }

    /** Returns why a buffer cannot be used, as the end of a sentence, or null if it can. */
    public static @Nullable String problemOf(@Nullable Buffer buffer, boolean written) {
        if (buffer == null) {
            return " is null";
        }
        if (!(buffer instanceof HostBuffer host)) {
            return ((DeviceBuffer) buffer).isOpen() ? null : " has been closed";
        }
        if (!host.isUsable()) {
            return " has been closed, or its arena is confined to another thread";
        }
        return written && host.isReadOnly() ? " is read-only" : null;
    }

    /** Returns the exception that refuses a call. */
    public IllegalArgumentException refusal(GroupCall call, String problem) {
        return new IllegalArgumentException(call.operation().methodName() + " on rank " + rank + ": " + problem);
    }
}
