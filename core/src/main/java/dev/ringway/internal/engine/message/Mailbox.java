package dev.ringway.internal.engine.message;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ringway.Buffer;
import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.internal.call.GroupCall;
import dev.ringway.internal.call.MessageWork;
import dev.ringway.internal.call.Purpose;
import dev.ringway.internal.config.Settings;
import dev.ringway.internal.memory.HostBuffer;
import dev.ringway.internal.spi.Lane;
import dev.ringway.internal.support.Log;
import dev.ringway.internal.transport.Lanes;
import dev.ringway.spi.Operation;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Matches point-to-point messages to receives, in the order of sending and of posting. A message that arrives before
 * its receive is <i>unexpected</i>, and is kept until then. Owned by the driving thread.
 */
public final class Mailbox {
    /**
     * A call that looks at what has arrived reads at most this many frames from each peer, as a peer may never stop
     * sending.
     */
    private static final int MAX_FRAMES_AT_ONCE = 4096;

    private static final int MAX_POOLED = 256;

    private final int rank;
    private final Lanes lanes;
    private final long eagerLimit;
    private final @Nullable Peer[] byRank;
    private final List<Peer> known = new ArrayList<>();
    private final ArrayDeque<Transfer> pool = new ArrayDeque<>();
    private final PostedReceives posted = new PostedReceives();
    private final List<Transfer> probes = new ArrayList<>();
    private final UnexpectedMessages unexpected = new UnexpectedMessages();
    private final Set<Transfer> stalled = new HashSet<>();
    private MessageOffload offload = (_, _, _, _) -> null;
    private boolean warnedFull;
    private int turn;

    public Mailbox(int rank, int size, Lanes lanes, long eagerLimit) {
        this.rank = rank;
        this.lanes = lanes;
        this.eagerLimit = eagerLimit;
        this.byRank = new Peer[size];
    }

    /** Offers the elements of long messages to a library from now on. */
    public void offloadTo(MessageOffload replacement) {
        offload = replacement;
    }

    /** Starts a send, a receive or a probe. */
    public MessageWork start(GroupCall call) {
        Transfer transfer = pool.isEmpty() ? new Transfer(this) : pool.pop();
        transfer.begin(call);
        if (call.peer() == Group.NO_PEER) {
            call.matched(Group.NO_PEER, Group.ANY_TAG, call.type(), 0);
            transfer.finish();
        } else if (call.operation() == Operation.PROBE) {
            startProbe(transfer, call.purpose() != Purpose.TRY_PROBE);
        } else if (call.operation() == Operation.RECEIVE) {
            startReceive(transfer);
        } else if (call.peer() == rank) {
            sendToSelf(transfer);
        } else {
            Peer peer = peerOf(call.peer());
            peer.outbox.add(
                    transfer,
                    transfer.bytes <= eagerLimit && mayBuffer(transfer) ? Transfer.Frame.EAGER : Transfer.Frame.OFFER);
            push(peer);
        }
        return transfer;
    }

    /** Returns whether a send may end before its receive is posted, if it is short enough. */
    private boolean mayBuffer(Transfer send) {
        return eagerLimit > 0 && requireNonNull(send.call).purpose() != Purpose.SYNCHRONOUS_SEND;
    }

    private void startReceive(Transfer receive) {
        Transfer message = unexpected.find(receive);
        if (message == null) {
            posted.add(receive);
        } else {
            unexpected.remove(message);
            deliver(message, receive);
        }
    }

    private void startProbe(Transfer probe, boolean waits) {
        Transfer message = unexpected.find(probe);
        if (message != null) {
            probe.match(message.peer, message.tag, message.type, message.bytes, rank);
            probe.finish();
            return;
        }
        probes.add(probe);
        if (!waits) {
            // The program polls, so what it looks for may be behind messages that are held back.
            noteStalled(probe, false);
            for (int frames = 0; frames < MAX_FRAMES_AT_ONCE && !probe.finished && poll(); ) {
                frames++;
            }
            if (probes.remove(probe)) {
                requireNonNull(probe.call).matchedNothing();
                probe.finish();
            }
        }
    }

    /**
     * Copies the message if there is room for it. Otherwise it stays in the sender's buffer until its receive is
     * posted.
     */
    private void sendToSelf(Transfer send) {
        Transfer message = envelope(rank, send.tag, send.type, send.bytes);
        Transfer receive = posted.take(rank, send.tag);
        if (receive == null
                && mayBuffer(send)
                && send.bytes <= Settings.MAX_EAGER_BYTES
                && unexpected.bytes() + send.bytes <= UnexpectedMessages.HARD_LIMIT_BYTES) {
            message.buffer = bytes(send.bytes);
            send.buffer.copyTo(0, message.buffer, 0, send.bytes);
            send.finish();
        } else {
            message.localSend = send;
        }
        unexpected.reserve(message);
        if (receive != null) {
            deliver(message, receive);
        } else {
            keep(message);
        }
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
            boolean pushed = push(peer);
            if (pull(peer)) {
                peer.frames++;
                moved = true;
            }
            moved |= pushed;
        }
        return moved;
    }

    /** Returns a count that grows with each frame to or from some ranks, or any rank if none is named. */
    public long framesWith(List<Integer> ranks) {
        return known.stream()
                .filter(peer -> ranks.isEmpty() || ranks.contains(peer.rank))
                .mapToLong(peer -> peer.frames)
                .sum();
    }

    /** Describes the unexpected messages, or returns nothing if there is none. */
    public String describeUnreceived() {
        return unexpected.describe();
    }

    /** Warns of the messages that have arrived and now never will be received. */
    public void warnOfUnreceived() {
        try {
            for (int frames = 0; frames < MAX_FRAMES_AT_ONCE && poll(); ) {
                frames++;
            }
        } catch (CollectiveException e) {
            Log.debug("a lane has closed before this rank", e);
        }
        if (!unexpected.isEmpty()) {
            Log.warn("rank " + rank + " closes a group with " + unexpected.describe());
        }
    }

    private Peer peerOf(int peer) {
        Peer found = byRank[peer];
        if (found == null) {
            found = new Peer(peer);
            byRank[peer] = found;
            known.add(found);
        }
        return found;
    }

    private boolean push(Peer peer) {
        if (peer.lane == null) {
            peer.lane = lanes.to(peer.rank);
        }
        boolean moved = peer.lane != null && peer.outbox.push(peer.lane);
        peer.frames += moved ? 1 : 0;
        return moved;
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
        arriving.noteProgress();
        if (arriving.doneBytes == arriving.bytes) {
            peer.arriving = null;
            arriving.finish();
            if (arriving.call == null) {
                keep(arriving);
            }
        }
        return true;
    }

    /** Polls a lane. A lane that has closed is an error only if this rank still needs something from it. */
    private boolean hasPiece(Peer peer, Lane lane) {
        if (peer.laneFailure == null) {
            try {
                return lane.poll();
            } catch (CollectiveException e) {
                peer.laneFailure = e;
            }
        }
        if (peer.arriving != null || !peer.accepted.isEmpty() || !peer.outbox.isEmpty()) {
            throw peer.laneFailure;
        }
        for (Transfer transfer : stalled) {
            if (transfer.peer == peer.rank && transfer.blocking && !transfer.finished) {
                throw peer.laneFailure;
            }
        }
        return false;
    }

    /** Acts on the first frame of a message, and returns false if it has to stay in the lane for now. */
    private boolean open(Peer peer, Lane lane) {
        long stamp = lane.stamp();
        Transfer.Frame frame = Transfer.frameOf(stamp);
        peer.heldBack = false;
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
        Transfer receive = posted.take(peer.rank, Transfer.tagOf(stamp));
        if (receive == null) {
            return openUnexpected(peer, stamp, bytes);
        }
        receive.match(peer.rank, Transfer.tagOf(stamp), Transfer.typeOf(stamp), bytes, rank);
        if (eager) {
            peer.arriving = receive;
        } else {
            accept(receive, peer.offers++);
        }
        return true;
    }

    private boolean openUnexpected(Peer peer, long stamp, long bytes) {
        if (unexpected.bytes() > UnexpectedMessages.SOFT_LIMIT_BYTES && !mayPassSoftLimit(peer)) {
            return false;
        }
        Transfer message = envelope(peer.rank, Transfer.tagOf(stamp), Transfer.typeOf(stamp), bytes);
        message.frame = Transfer.frameOf(stamp);
        message.buffer = message.frame == Transfer.Frame.EAGER ? bytes(bytes) : HostBuffer.EMPTY;
        unexpected.reserve(message);
        if (message.frame == Transfer.Frame.EAGER) {
            peer.arriving = message;
        } else {
            message.offer = peer.offers++;
            keep(message);
        }
        return true;
    }

    /**
     * Returns whether a peer's next message is to be stored although much is already, because something behind it is
     * wanted.
     */
    private boolean mayPassSoftLimit(Peer peer) {
        peer.heldBack = true;
        if (!warnedFull) {
            warnedFull = true;
            Log.warn("rank " + rank + " holds " + unexpected.describe());
        }
        for (Transfer transfer : stalled) {
            if (transfer.finished || (transfer.peer != peer.rank && transfer.peer != Group.ANY_SOURCE)) {
                continue;
            }
            if (unexpected.bytes() <= UnexpectedMessages.HARD_LIMIT_BYTES) {
                return true;
            }
            boolean hasNoOtherSource = transfer.peer == peer.rank
                    || known.stream().filter(other -> other.heldBack).count() == byRank.length - 1;
            if (transfer.blocking && !transfer.isSend() && hasNoOtherSource) {
                throw new CollectiveException(
                        Reason.BACKEND,
                        List.of(rank, peer.rank),
                        "rank " + rank + " waits for a message from rank " + peer.rank + " that is behind more than "
                                + (UnexpectedMessages.HARD_LIMIT_BYTES >> 20)
                                + " MiB of others, which is all that it may hold; receive those first",
                        null);
            }
        }
        return false;
    }

    private Transfer envelope(int source, int tag, DataType type, long bytes) {
        Transfer message = new Transfer(this);
        message.peer = source;
        message.tag = tag;
        message.type = type;
        message.bytes = bytes;
        return message;
    }

    private static HostBuffer bytes(long count) {
        return HostBuffer.wrapArray(new byte[(int) count], (int) count, DataType.INT8);
    }

    /** Stores an unexpected message that has arrived whole. A receive may have been posted while it was arriving. */
    private void keep(Transfer message) {
        Transfer receive = posted.take(message.peer, message.tag);
        if (receive != null) {
            deliver(message, receive);
            return;
        }
        unexpected.add(message);
        for (int i = probes.size() - 1; i >= 0; i--) {
            if (probes.get(i).wants(message.peer, message.tag)) {
                probes.get(i).match(message.peer, message.tag, message.type, message.bytes, rank);
                probes.remove(i).finish();
            }
        }
    }

    private void deliver(Transfer message, Transfer receive) {
        unexpected.release(message);
        receive.match(message.peer, message.tag, message.type, message.bytes, rank);
        if (message.frame == Transfer.Frame.OFFER) {
            accept(receive, message.offer);
            return;
        }
        Transfer source = requireNonNullElse(message.localSend, message);
        source.buffer.copyTo(0, receive.buffer, 0, message.bytes);
        source.finish();
        receive.finish();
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
        Buffer elements = transfer.buffer.slice(0, transfer.bytes / transfer.type.byteSize());
        transfer.offloaded = offload.start(operation, elements, transfer.peer, transfer.offer);
        transfer.noteProgress();
        return transfer.offloaded != null;
    }

    // A transfer calls the methods below.

    void noteStalled(Transfer transfer, boolean blocking) {
        if (blocking && transfer.isSend() && transfer.peer == rank && mayBuffer(transfer)) {
            throw new CollectiveException(
                    Reason.BACKEND,
                    List.of(rank),
                    "rank " + rank + " waits in a send to itself, but may hold only " + (Settings.MAX_EAGER_BYTES >> 20)
                            + " MiB of one message and " + (UnexpectedMessages.HARD_LIMIT_BYTES >> 20)
                            + " MiB in all before their receives; post the receive first, or use sendReceive",
                    null);
        }
        transfer.blocking = blocking;
        stalled.add(transfer);
    }

    boolean cancel(Transfer receive) {
        if (receive.postedAs == 0) {
            return false;
        }
        posted.remove(receive);
        receive.finish();
        return true;
    }

    void recycle(Transfer transfer) {
        if (!stalled.isEmpty()) {
            stalled.remove(transfer);
        }
        if (pool.size() < MAX_POOLED) {
            pool.push(transfer);
        }
    }
}
