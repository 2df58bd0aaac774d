package dev.ringway.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.ringway.Buffer;
import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.DataType;
import dev.ringway.internal.call.GroupCall;
import dev.ringway.internal.config.Settings;
import dev.ringway.internal.memory.HostBuffer;
import dev.ringway.internal.spi.Lane;
import dev.ringway.internal.support.Log;
import dev.ringway.internal.transport.Lanes;
import dev.ringway.internal.transport.LoopbackLane;
import dev.ringway.spi.Operation;
import dev.ringway.spi.Work;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Matches point-to-point messages to receives, in the order of sending and of posting. A message that arrives before
 * its receive is <i>unexpected</i>, and is kept until then. Owned by the driving thread.
 */
public final class Mailbox {
    /** Past this many bytes of unexpected messages, senders have to wait. */
    private static final long MAX_UNEXPECTED_BYTES = 64 << 20;

    private static final long UNEXPECTED_OVERHEAD_BYTES = 256;

    /** The traffic with one peer. */
    private static final class Peer {
        final int rank;
        final Outbox outbox = new Outbox();
        final ArrayDeque<Transfer> accepted = new ArrayDeque<>();

        @Nullable
        Lane lane;

        @Nullable
        Transfer arriving;

        @Nullable
        CollectiveException laneFailure;

        long offers;

        Peer(int rank) {
            this.rank = rank;
        }
    }

    private final int rank;
    private final Lanes lanes;
    private final long eagerLimit;
    private final Arena arena;
    private final @Nullable Peer[] byRank;
    private final List<Peer> known = new ArrayList<>();
    private final ArrayDeque<Transfer> pool = new ArrayDeque<>();
    private final List<Transfer> posted = new ArrayList<>();
    private final ArrayDeque<Transfer> unexpected = new ArrayDeque<>();
    private MessageOffload offload = (_, _, _, _) -> null;
    private long unexpectedBytes;
    private boolean warnedFull;
    private int turn;

    Mailbox(int rank, int size, Lanes lanes, long eagerLimit, Arena arena) {
        this.rank = rank;
        this.lanes = lanes;
        this.eagerLimit = eagerLimit;
        this.arena = arena;
        this.byRank = new Peer[size];
    }

    /** Offers the elements of long messages to a library from now on. */
    public void offloadTo(MessageOffload replacement) {
        offload = replacement;
    }

    /** Starts a send, a receive or a probe. */
    public Work start(GroupCall call) {
        Transfer transfer = pool.isEmpty() ? new Transfer(pool) : pool.pop();
        Buffer buffer = call.operation() == Operation.SEND ? call.in() : call.out();
        transfer.call = call;
        transfer.buffer = buffer == null ? HostBuffer.EMPTY : (HostBuffer) buffer;
        transfer.peer = call.peer();
        transfer.tag = call.tag();
        transfer.type = call.type();
        transfer.bytes = transfer.buffer.byteSize();
        transfer.doneBytes = 0;
        transfer.finished = false;
        if (call.operation() == Operation.SEND) {
            Peer peer = peerOf(call.peer());
            // Nobody else can post the receive for a rank that sends to itself.
            boolean eager =
                    transfer.bytes <= (peer.rank == rank ? Settings.MAX_EAGER_BYTES : eagerLimit) && eagerLimit > 0;
            peer.outbox.add(transfer, eager ? Transfer.Frame.EAGER : Transfer.Frame.OFFER);
            push(peer);
        } else if (unexpected.isEmpty() || !takeUnexpected(transfer)) {
            posted.add(transfer);
        }
        return transfer;
    }

    /** Moves at most one frame to and from each peer, and returns whether anything moved. */
    public boolean poll() {
        for (int opened = lanes.nextOpened(); opened >= 0; opened = lanes.nextOpened()) {
            peerOf(opened);
        }
        boolean expecting = !posted.isEmpty();
        boolean moved = false;
        // Once the last receive is matched, further messages wait in their lanes, which costs no copy.
        for (int i = 0; i < known.size() && !(expecting && posted.isEmpty()); i++) {
            turn = turn + 1 < known.size() ? turn + 1 : 0;
            Peer peer = known.get(turn);
            moved |= push(peer);
            moved |= pull(peer);
        }
        return moved;
    }

    private Peer peerOf(int peer) {
        Peer found = byRank[peer];
        if (found == null) {
            found = new Peer(peer);
            found.lane = peer == rank ? new LoopbackLane(arena) : null;
            byRank[peer] = found;
            known.add(found);
        }
        return found;
    }

    private boolean push(Peer peer) {
        if (peer.lane == null) {
            peer.lane = lanes.to(peer.rank);
        }
        return peer.lane != null && peer.outbox.push(peer.lane);
    }

    private boolean pull(Peer peer) {
        Lane lane = peer.lane;
        if (lane == null || !hasPiece(peer, lane)) {
            return false;
        }
        if (peer.arriving == null && !open(peer, lane)) {
            return false;
        }
        Transfer arriving = peer.arriving;
        if (arriving == null) {
            lane.consume(lane.available());
            return true;
        }
        arriving.doneBytes += lane.read(arriving.buffer, arriving.doneBytes, arriving.bytes - arriving.doneBytes);
        arriving.moved = true;
        if (arriving.doneBytes == arriving.bytes) {
            peer.arriving = null;
            arriving.finished = true;
            if (arriving.call == null) {
                keep(arriving);
            }
        }
        return true;
    }

    /** Polls a lane. A lane that has closed is an error only if this rank still expects something from it. */
    private boolean hasPiece(Peer peer, Lane lane) {
        if (peer.laneFailure == null) {
            try {
                return lane.poll();
            } catch (CollectiveException e) {
                peer.laneFailure = e;
            }
        }
        if (peer.arriving != null || !peer.accepted.isEmpty() || !peer.outbox.isEmpty() || isAwaited(peer.rank)) {
            throw peer.laneFailure;
        }
        return false;
    }

    private boolean isAwaited(int source) {
        for (int i = 0; i < posted.size(); i++) {
            if (posted.get(i).peer == source) {
                return true;
            }
        }
        return false;
    }

    /** Acts on the first frame of a message, and returns false if it has to stay in the lane for now. */
    private boolean open(Peer peer, Lane lane) {
        long stamp = lane.stamp();
        Transfer.Frame frame = Transfer.frameOf(stamp);
        if (frame == Transfer.Frame.ACCEPT) {
            Transfer send = peer.outbox.accepted(Transfer.offerOf(stamp));
            if (!tryOffload(send, Operation.SEND)) {
                peer.outbox.add(send, Transfer.Frame.DATA);
            }
            return true;
        }
        if (frame == Transfer.Frame.DATA) {
            peer.arriving = peer.accepted.remove();
            return true;
        }
        boolean eager = frame == Transfer.Frame.EAGER;
        long bytes = eager
                ? Transfer.eagerBytesOf(stamp)
                : lane.memory().byteBuffer().getLong((int) lane.position());
        Transfer receive = takePosted(peer.rank, Transfer.tagOf(stamp));
        if (receive != null) {
            match(receive, peer.rank, Transfer.tagOf(stamp), Transfer.typeOf(stamp), bytes);
            if (eager) {
                peer.arriving = receive;
            } else {
                accept(receive, peer.offers++);
            }
            return true;
        }
        if (unexpectedBytes > MAX_UNEXPECTED_BYTES && !isAwaited(peer.rank)) {
            return false;
        }
        Transfer message = new Transfer(pool);
        message.frame = frame;
        message.peer = peer.rank;
        message.tag = Transfer.tagOf(stamp);
        message.type = Transfer.typeOf(stamp);
        message.bytes = bytes;
        message.buffer = HostBuffer.wrap(MemorySegment.ofArray(new byte[eager ? (int) bytes : 0]), DataType.INT8);
        reserve(message);
        if (eager) {
            peer.arriving = message;
        } else {
            message.offer = peer.offers++;
            keep(message);
        }
        return true;
    }

    private void reserve(Transfer message) {
        unexpectedBytes += UNEXPECTED_OVERHEAD_BYTES + message.buffer.byteSize();
        if (unexpectedBytes > 2 * MAX_UNEXPECTED_BYTES) {
            throw new CollectiveException(
                    Reason.BACKEND,
                    List.of(rank, message.peer),
                    "rank " + rank + " waits for a message from rank " + message.peer + " that is behind more than "
                            + (2 * MAX_UNEXPECTED_BYTES >> 20)
                            + " MiB of others, which is all that it may hold; receive those first",
                    null);
        }
        if (unexpectedBytes > MAX_UNEXPECTED_BYTES && !warnedFull) {
            warnedFull = true;
            Log.warn("rank " + rank + " holds " + (MAX_UNEXPECTED_BYTES >> 20)
                    + " MiB of messages that it has not received; senders now wait");
        }
    }

    /**
     * Stores an unexpected message that has arrived whole. A receive or a probe may have been posted while it was
     * arriving.
     */
    private void keep(Transfer message) {
        unexpected.add(message);
        for (int i = 0; i < posted.size(); i++) {
            if (posted.get(i).wants(message.peer, message.tag)) {
                takeUnexpected(posted.remove(i));
                return;
            }
        }
    }

    private @Nullable Transfer takePosted(int source, int tag) {
        for (int i = 0; i < posted.size(); i++) {
            if (posted.get(i).wants(source, tag) && !posted.get(i).isProbe()) {
                return posted.remove(i);
            }
        }
        return null;
    }

    private boolean takeUnexpected(Transfer receive) {
        for (Iterator<Transfer> messages = unexpected.iterator(); messages.hasNext(); ) {
            Transfer message = messages.next();
            if (!receive.wants(message.peer, message.tag)) {
                continue;
            }
            match(receive, message.peer, message.tag, message.type, message.bytes);
            if (receive.isProbe()) {
                receive.finished = true;
                return true;
            }
            messages.remove();
            unexpectedBytes -= UNEXPECTED_OVERHEAD_BYTES + message.buffer.byteSize();
            if (message.frame == Transfer.Frame.EAGER) {
                message.buffer.copyTo(0, receive.buffer, 0, message.bytes);
                receive.finished = true;
            } else {
                accept(receive, message.offer);
            }
            return true;
        }
        return false;
    }

    private void match(Transfer receive, int source, int tag, DataType type, long bytes) {
        long count = bytes / type.byteSize();
        if (!receive.isProbe() && (type != receive.type || bytes > receive.bytes)) {
            throw new CollectiveException(
                    Reason.MISMATCH,
                    List.of(rank, source),
                    "a message does not fit its receive: rank " + source + " is in send(" + type + " x " + count
                            + ", tag " + tag + "), rank " + rank + " in receive(" + receive.type + " x "
                            + receive.buffer.count() + ")",
                    null);
        }
        requireNonNull(receive.call).matched(source, tag, type, count);
        receive.peer = source;
        receive.bytes = bytes;
        receive.moved = true;
    }

    private void accept(Transfer receive, long offer) {
        Peer peer = peerOf(receive.peer);
        receive.offer = offer;
        peer.outbox.add(receive, Transfer.Frame.ACCEPT);
        if (!tryOffload(receive, Operation.RECEIVE)) {
            peer.accepted.add(receive);
        }
    }

    /** Offers one end of a matched long message to the library, and returns whether the library took it. */
    private boolean tryOffload(Transfer transfer, Operation operation) {
        if (transfer.peer != rank) {
            Buffer elements = transfer.buffer.slice(0, transfer.bytes / transfer.type.byteSize());
            transfer.offloaded = offload.start(operation, elements, transfer.peer, transfer.offer);
        }
        return transfer.offloaded != null;
    }
}
