package dev.ringway.internal.engine;

import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.internal.call.GroupCall;
import dev.ringway.internal.memory.HostBuffer;
import dev.ringway.spi.Operation;
import dev.ringway.spi.Work;
import java.util.ArrayDeque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One end of a point-to-point message: a send, a receive, a probe, or an unexpected message. Instances are pooled, and
 * owned by the driving thread.
 */
final class Transfer implements Work {
    /**
     * The frames of the protocol. A short message goes at once. A long one is offered, and follows when its receive
     * accepts. A stamp is the kind (2 bits) and then: for EAGER and OFFER the type (5), the tag (31) and for EAGER the
     * length (26); for ACCEPT the number of the offer. The bytes of an OFFER are the length.
     */
    enum Frame {
        EAGER,
        OFFER,
        ACCEPT,
        DATA
    }

    private static final Frame[] FRAMES = Frame.values();
    private static final DataType[] TYPES = DataType.values();

    private final ArrayDeque<Transfer> pool;

    @Nullable
    GroupCall call;

    HostBuffer buffer = HostBuffer.EMPTY;
    int peer;
    int tag;
    DataType type = DataType.INT8;
    long bytes;
    long offer;

    /** The frame that this end is sending or, for an unexpected message, the frame that arrived. */
    Frame frame = Frame.EAGER;

    /** What moves the elements, if a {@link MessageOffload} does. */
    @Nullable
    Work offloaded;

    long doneBytes;
    boolean allSent;
    boolean moved;
    boolean finished;

    Transfer(ArrayDeque<Transfer> pool) {
        this.pool = pool;
    }

    static Frame frameOf(long stamp) {
        return FRAMES[(int) (stamp >>> 62)];
    }

    static DataType typeOf(long stamp) {
        return TYPES[(int) (stamp >>> 57 & 31)];
    }

    static int tagOf(long stamp) {
        return (int) (stamp >>> 26) & Integer.MAX_VALUE;
    }

    static long eagerBytesOf(long stamp) {
        return stamp & ((1 << 26) - 1);
    }

    static long offerOf(long stamp) {
        return stamp & -1L >>> 2;
    }

    long stamp() {
        long envelope = (long) type.ordinal() << 57 | (long) tag << 26;
        long rest = switch (frame) {
            case EAGER -> envelope | bytes;
            case OFFER -> envelope;
            case ACCEPT -> offer;
            case DATA -> 0;
        };
        return (long) frame.ordinal() << 62 | rest;
    }

    /** Returns whether this receive or probe wants a message. */
    boolean wants(int source, int messageTag) {
        return (peer == Group.ANY_SOURCE || peer == source) && (tag == Group.ANY_TAG || tag == messageTag);
    }

    boolean isProbe() {
        return call != null && call.operation() == Operation.PROBE;
    }

    @Override
    public Progress advance() {
        if (offloaded != null) {
            Progress progress = offloaded.advance();
            moved |= progress == Progress.MOVED;
            finished = progress == Progress.DONE;
        }
        if (finished) {
            offloaded = null;
            call = null;
            buffer = HostBuffer.EMPTY;
            pool.push(this);
            return Progress.DONE;
        }
        boolean news = moved;
        moved = false;
        return news ? Progress.MOVED : Progress.STALLED;
    }

    @Override
    public List<Integer> awaited() {
        return peer == Group.ANY_SOURCE ? List.of() : List.of(peer);
    }
}
