package dev.ringway.internal.engine.message;

import static java.util.Objects.requireNonNull;

import dev.ringway.Buffer;
import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.internal.call.GroupCall;
import dev.ringway.internal.call.MessageWork;
import dev.ringway.internal.call.Purpose;
import dev.ringway.internal.memory.HostBuffer;
import dev.ringway.spi.Operation;
import dev.ringway.spi.Work;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One end of a point-to-point message: a send, a receive, a probe, or an unexpected message. Instances are pooled, and
 * owned by the driving thread.
 */
final class Transfer implements MessageWork {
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

    private static final int MAX_ARRAY_BYTES = Integer.MAX_VALUE - 8;

    private final Mailbox mailbox;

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
    boolean finished;

    /** Whether a thread is blocked on it, if it has stalled. */
    boolean blocking;

    /** Its place in the order of posting while it is a posted receive, and otherwise 0. */
    long postedAs;

    /** For a message from this rank to itself that has not been copied, the send that has its bytes. */
    @Nullable
    Transfer localSend;

    private boolean moved;
    private @Nullable Runnable waker;

    Transfer(Mailbox mailbox) {
        this.mailbox = mailbox;
    }

    void begin(GroupCall started) {
        Buffer given = started.operation() == Operation.SEND ? started.in() : started.out();
        call = started;
        buffer = given instanceof HostBuffer host ? host : HostBuffer.EMPTY;
        peer = started.peer();
        tag = started.tag();
        type = started.type();
        bytes = buffer.byteSize();
        doneBytes = 0;
        finished = false;
    }

    /** Makes this receive or probe of a rank that of one message, or throws if it does not fit. */
    void match(int source, int messageTag, DataType messageType, long messageBytes, int rank) {
        GroupCall own = requireNonNull(call);
        long count = messageBytes / messageType.byteSize();
        boolean allocates = own.purpose() == Purpose.RECEIVE_ANY
                || (own.purpose() == Purpose.RECEIVE_BYTES
                        && (messageType == DataType.INT8 || messageType == DataType.UINT8));
        if (allocates && messageBytes <= MAX_ARRAY_BYTES) {
            buffer = HostBuffer.wrapArray(
                    own.allocateReceived((int) messageBytes), byte.class, messageBytes, messageType);
            type = messageType;
        } else if (messageType != type && buffer.takesAnyType() && messageBytes <= bytes) {
            buffer = buffer.as(messageType, count);
            type = messageType;
        } else if (own.operation() != Operation.PROBE && (messageType != type || messageBytes > bytes)) {
            throw new CollectiveException(
                    Reason.MISMATCH,
                    List.of(rank, source),
                    "a message does not fit its receive: rank " + source + " is in send(" + messageType + " x " + count
                            + ", tag " + messageTag + "), rank " + rank
                            + (own.purpose() == Purpose.RECEIVE_BYTES
                                    ? " in receiveBytes, which takes up to 2 GiB of bytes"
                                    : allocates
                                            ? " in a receive without a buffer, which takes up to 2 GiB"
                                            : " in receive(" + type + " x " + buffer.count() + ")"),
                    null);
        }
        own.matched(source, messageTag, messageType, count);
        peer = source;
        bytes = messageBytes;
        noteProgress();
    }

    void noteProgress() {
        moved = true;
        Runnable once = waker;
        if (once != null) {
            waker = null;
            once.run();
        }
    }

    void finish() {
        finished = true;
        noteProgress();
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

    boolean isSend() {
        return call != null && call.operation() == Operation.SEND;
    }

    @Override
    public boolean wakeOnProgress(Runnable task) {
        waker = task;
        return offloaded == null && !finished;
    }

    @Override
    public void noteStalled(boolean blocks) {
        if (!finished) {
            mailbox.noteStalled(this, blocks);
        }
    }

    @Override
    public boolean cancel() {
        return mailbox.cancel(this);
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
            waker = null;
            mailbox.recycle(this);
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
