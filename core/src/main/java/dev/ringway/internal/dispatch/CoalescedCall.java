package dev.ringway.internal.dispatch;

import static java.util.Objects.requireNonNull;

import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.internal.call.FlightRecorder;
import dev.ringway.internal.call.GroupCall;
import dev.ringway.internal.memory.HostBuffer;
import dev.ringway.internal.spi.StreamBackend;
import dev.ringway.spi.DeviceBuffer;
import dev.ringway.spi.Operation;
import dev.ringway.spi.Work;
import java.lang.foreign.Arena;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Runs a collective on a list of buffers as a series of ordinary collectives. Short host buffers of one type are packed
 * into a <i>bucket</i> and travel together. Long ones travel alone, without a copy. Device buffers go to the library as
 * one group if it can take them so. The series depends only on the list's layout, so it is the same on all ranks. One
 * instance serves all of a group's lists. Owned by the driving thread.
 */
final class CoalescedCall implements Work, AutoCloseable {
    /** Past this length, packing and unpacking a buffer costs more than a call of its own. */
    private static final long MAX_PACKED_BYTES = 32 << 10;

    private static final long BUCKET_BYTES = 256 << 10;

    private final Router router;
    private final int rank;
    private final Arena arena = Arena.ofShared();
    private final HostBuffer nativeBucket = HostBuffer.allocate(arena, BUCKET_BYTES);

    /** A short array is copied to another array several times as fast as to native memory. */
    private final Map<DataType, HostBuffer> arrayBuckets = new EnumMap<>(DataType.class);

    private final GroupCall part = new GroupCall();
    private final ArrayList<HostBuffer> packed = new ArrayList<>();

    /** The indices of the buffers that have not been started. */
    private final BitSet waiting = new BitSet();

    private HostBuffer bucket = nativeBucket;
    private GroupCall call = part;
    private @Nullable Work work;
    private int partsStarted;

    CoalescedCall(Router router) {
        this.router = router;
        this.rank = router.rank;
    }

    Work start(GroupCall list) {
        call = list;
        partsStarted = 0;
        packed.clear();
        waiting.clear();
        waiting.set(0, buffers().length);
        // Even an empty list is compared with the other ranks'.
        work = waiting.isEmpty() && !router.isForeign() ? router.check.start(list) : null;
        return this;
    }

    private Buffer[] buffers() {
        return requireNonNull(call.list());
    }

    @Override
    public Progress advance() {
        if (work != null) {
            Progress progress = work.advance();
            if (progress != Progress.DONE) {
                return progress;
            }
            work = null;
            unpack();
            part.release();
        }
        if (waiting.isEmpty()) {
            return Progress.DONE;
        }
        work = startNextPart();
        return Progress.MOVED;
    }

    private Work startNextPart() {
        int first = waiting.nextSetBit(0);
        Buffer buffer = buffers()[first];
        if (isPackable(buffer)) {
            return startPart(pack(first));
        }
        Work grouped = buffer instanceof DeviceBuffer ? startGrouped() : null;
        if (grouped != null) {
            return grouped;
        }
        waiting.clear(first);
        return startPart(buffer);
    }

    private Work startPart(Buffer buffer) {
        router.arguments.part(part, call, buffer);
        return router.start(signed(part));
    }

    private GroupCall signed(GroupCall next) {
        next.setSignature(FlightRecorder.mix(call.signature(), partsStarted++) | 1);
        return next;
    }

    private static boolean isPackable(Buffer buffer) {
        return buffer instanceof HostBuffer host && host.byteSize() <= MAX_PACKED_BYTES;
    }

    private boolean isBroadcastFrom(boolean thisRank) {
        return call.operation() == Operation.BROADCAST && (call.peer() == rank) == thisRank;
    }

    /** Fills the bucket with the waiting short buffers of one type, for as long as they fit. */
    private Buffer pack(int first) {
        Buffer[] buffers = buffers();
        DataType type = buffers[first].type();
        boolean onlyReceives = isBroadcastFrom(false);
        boolean usesArray = ((HostBuffer) buffers[first]).isArrayOf(type) && router.library() == null;
        bucket = usesArray ? arrayBuckets.computeIfAbsent(type, CoalescedCall::newArrayBucket) : nativeBucket;
        long bytes = 0;
        for (int i = first; i >= 0; i = waiting.nextSetBit(i + 1)) {
            if (buffers[i].type() == type && isPackable(buffers[i])) {
                HostBuffer host = (HostBuffer) buffers[i];
                if (bytes + host.byteSize() > BUCKET_BYTES) {
                    break;
                }
                if (!onlyReceives) {
                    copy(host, 0, bucket, bytes, host.byteSize(), type);
                }
                bytes += host.byteSize();
                packed.add(host);
                waiting.clear(i);
            }
        }
        return usesArray ? bucket.range(0, bytes) : Buffer.of(bucket.segment().asSlice(0, bytes), type);
    }

    private static HostBuffer newArrayBucket(DataType type) {
        Class<?> primitive = HostBuffer.primitiveOf(type);
        return HostBuffer.wrapArray(
                Array.newInstance(primitive, (int) BUCKET_BYTES >> primitiveShift(type)),
                primitive,
                BUCKET_BYTES,
                type);
    }

    /** Returns the base 2 logarithm of the size of the primitive that holds a type. */
    private static int primitiveShift(DataType type) {
        return Integer.numberOfTrailingZeros(type.byteSize()) - (type.isComplex() ? 1 : 0);
    }

    private static void copy(HostBuffer from, long fromAt, HostBuffer to, long toAt, long bytes, DataType type) {
        if (from.isArrayOf(type) && to.isArrayOf(type)) {
            int shift = primitiveShift(type);
            System.arraycopy(
                    requireNonNull(from.array()),
                    (int) ((from.address() + fromAt) >> shift),
                    requireNonNull(to.array()),
                    (int) ((to.address() + toAt) >> shift),
                    (int) (bytes >> shift));
        } else {
            from.copyTo(fromAt, to, toAt, bytes);
        }
    }

    private void unpack() {
        long at = 0;
        for (int i = 0, count = isBroadcastFrom(true) ? 0 : packed.size(); i < count; i++) {
            HostBuffer host = packed.get(i);
            copy(bucket, at, host, 0, host.byteSize(), host.type());
            at += host.byteSize();
        }
        packed.clear();
    }

    /** Starts all the waiting device buffers that the library takes as one group, or returns null if there is none. */
    private @Nullable Work startGrouped() {
        if (!(router.library() instanceof StreamBackend library) || !library.groupsCalls()) {
            return null;
        }
        List<GroupCall> group = new ArrayList<>();
        for (int i = waiting.nextSetBit(0); i >= 0; i = waiting.nextSetBit(i + 1)) {
            GroupCall next = new GroupCall();
            router.arguments.part(next, call, buffers()[i]);
            if (next.device() != null && library.supportsOnDevice(next)) {
                group.add(next);
                waiting.clear(i);
            }
        }
        if (group.isEmpty()) {
            return null;
        }
        // A list that the library takes whole has one check, the same as on a rank that puts the list on a stream.
        GroupCall checked = group.size() == buffers().length ? call : signed(group.getFirst());
        return router.startChecked(checked, _ -> library.startGroup(List.copyOf(group)));
    }

    @Override
    public List<Integer> awaited() {
        return work == null ? List.of() : work.awaited();
    }

    @Override
    public void close() {
        arena.close();
    }
}
