package dev.ringway.ofi.connection;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.util.Objects.requireNonNull;

import dev.ringway.natives.C;
import dev.ringway.ofi.binding.FabricException;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The receiving end of a connection. Messages fill receives in the order of both.
 *
 * <p>A receive longer than an eager message is posted to the provider and then granted. A short message may cross that
 * grant and come in a control packet after all, and then the posted pieces are cancelled. Short receives are neither
 * posted nor granted, only counted, so that a stream of short messages costs one control packet each and hardly any in
 * return.
 */
public final class Inbound extends Connection {
    /**
     * How many receives may be posted before the sender is told of them. It is below {@link #DEPTH}, so that a sender
     * never waits for a receive that exists.
     */
    private static final int MAX_UNANNOUNCED = 24;

    /** Eager messages that came before their receives, and their lengths or -1. */
    private final byte[] early;

    private final int[] earlyBytes = new int[DEPTH];

    private boolean welcomeSent;

    // These count the receives that have reached each stage. Each is at most the one before, and the first is at most
    // `started`.
    private long armed;
    private long reviewed;
    private long mentioned;

    private long arrived;

    /** How many messages the sender has sent in all, once it has closed. */
    private long last = Long.MAX_VALUE;

    private long waitingNumber = -1;
    private long waitingBytes;

    Inbound(Endpoint endpoint, long id, Remote remote, long peerId, long firstTag) {
        super(endpoint, id, remote, endpoint.reachesGpus() ? 2 * DEPTH : DEPTH);
        this.peerId = peerId;
        this.firstTag = firstTag;
        this.early = new byte[DEPTH * Math.max(0, remote.eagerBytes)];
        Arrays.fill(earlyBytes, -1);
    }

    /**
     * Starts to receive the next message, or returns null if {@link #DEPTH} are under way. A failure shows when the
     * transfer is polled, so that what came before it can still be had.
     */
    public @Nullable Transfer receive(long address, long capacity, Region region) {
        synchronized (endpoint) {
            Transfer transfer = start(address, capacity, region);
            if (transfer != null && !withdrawn) {
                try {
                    takeEarly(transfer);
                } catch (FabricException e) {
                    fail(e);
                }
            }
            // The grant waits for the next poll, so that one control packet covers a run of receives and delays no
            // send.
            endpoint.stall(this);
            return transfer;
        }
    }

    private void takeEarly(Transfer transfer) {
        int slot = transfer.slot();
        int bytes = earlyBytes[slot];
        earlyBytes[slot] = -1;
        checkWaiting();
        if (bytes >= 0) {
            fill(transfer, bytes);
            MemorySegment.copy(early, slot * EAGER_BYTES, C.MEMORY, JAVA_BYTE, transfer.address, bytes);
        }
    }

    private static void fill(Transfer transfer, long bytes) {
        if (bytes > transfer.bytes) {
            throw oversize(bytes, transfer.bytes);
        }
        transfer.receivedBytes = bytes;
        transfer.complete = true;
    }

    /**
     * Starts to make sure that a GPU sees what has been received into its memory. The transfer reads a byte of it back
     * through each rail, which cannot overtake that rail's writes. It never has to be tried again.
     */
    public Transfer flush(long address, Region region) {
        synchronized (endpoint) {
            checkUsable();
            requireWithin(region, address, 1);
            for (int slot = DEPTH; slot < transfers.length; slot++) {
                if (transfers[slot].region == null) {
                    transfers[slot].start(-1, address, 0, region);
                    requireNonNull(endpoint.flusher).post(transfers[slot]);
                    return transfers[slot];
                }
            }
            throw new IllegalStateException("more than " + (transfers.length - DEPTH) + " flushes are under way");
        }
    }

    @Override
    boolean pump() {
        if (!welcomeSent) {
            welcomeSent = post(draft(ControlPacket.Kind.WELCOME, id, firstTag), endpoint.description);
            if (!welcomeSent) {
                return false;
            }
        }
        if (withdrawn || byeReceived) {
            // The sender may close its endpoint when it gets the answer, so the answer waits for the last message.
            boolean due = !byeSent && (withdrawn || arrived >= last);
            byeSent |= due && post(draft(ControlPacket.Kind.BYE, 0, 0));
            return byeSent || !due;
        }
        while (armed < started && arm(armed)) {
            armed++;
            stalledNanos = 0;
        }
        return grant() && armed == started;
    }

    private boolean awaitsPieces(long number) {
        Transfer transfer = transfers[slotOf(number)];
        return transfer.number == number && !transfer.complete && transfer.bytes > remote.eagerBytes;
    }

    private boolean arm(long number) {
        if (!awaitsPieces(number)) {
            return true;
        }
        Transfer transfer = transfers[slotOf(number)];
        long stripe = stripeBytes(transfer.bytes);
        for (int pieces = pieces(transfer.bytes); transfer.piecesPosted < pieces; transfer.piecesPosted++) {
            int rail = nextRail(transfer);
            long offset = transfer.piecesPosted * stripe;
            if (!endpoint.rails[rail].receiveTagged(
                    transfer.address + offset,
                    Math.min(stripe, transfer.bytes - offset),
                    transfer.descriptor(rail),
                    tagOf(transfer),
                    endpoint.operations.next().context)) {
                return false;
            }
            transfer.hold(rail);
        }
        return true;
    }

    private boolean grant() {
        while (reviewed < armed) {
            long capacity = transfers[slotOf(reviewed)].bytes;
            int count = 0;
            while (reviewed + count < armed
                    && awaitsPieces(reviewed + count)
                    && transfers[slotOf(reviewed + count)].bytes == capacity) {
                count++;
            }
            if (count == 0) {
                reviewed++;
            } else if (!announce(count, capacity)) {
                return false;
            }
        }
        return reviewed - mentioned < MAX_UNANNOUNCED || announce(0, 0);
    }

    private boolean announce(int count, long capacity) {
        ControlPacket packet = draft(ControlPacket.Kind.GRANT, reviewed, capacity);
        if (packet == null || !post(packet.withCount(count))) {
            return false;
        }
        reviewed += count;
        mentioned = reviewed;
        return true;
    }

    @Override
    void read(ControlPacket packet) {
        switch (packet.kind()) {
            case EAGER -> takeEager(packet);
            case WAITING -> {
                if (packet.first() > waitingNumber) {
                    waitingNumber = packet.first();
                    waitingBytes = packet.second();
                    checkWaiting();
                }
            }
            case BYE -> {
                byeReceived = true;
                last = packet.first();
                cancelFrom(last);
            }
            default -> throw unexpected(packet);
        }
    }

    private void takeEager(ControlPacket packet) {
        long number = packet.first();
        int slot = slotOf(number);
        int bytes = (int) packet.bodyBytes();
        Transfer transfer = transfers[slot];
        boolean expected = number >= started
                ? number < mentioned + DEPTH && earlyBytes[slot] < 0
                : transfer.number == number && transfer.region != null && !transfer.complete;
        if (!expected || bytes > remote.eagerBytes) {
            throw unexpected(packet);
        }
        arrived++;
        if (number >= started) {
            MemorySegment.copy(C.MEMORY, JAVA_BYTE, packet.body(), early, slot * EAGER_BYTES, bytes);
            earlyBytes[slot] = bytes;
            return;
        }
        transfer.cancel();
        if (!withdrawn) {
            fill(transfer, bytes);
            MemorySegment.copy(C.MEMORY, packet.body(), C.MEMORY, transfer.address, bytes);
        }
    }

    private void checkWaiting() {
        Transfer transfer = transfers[slotOf(waitingNumber)];
        if (waitingNumber >= 0 && transfer.number == waitingNumber && waitingBytes > transfer.bytes) {
            throw oversize(waitingBytes, transfer.bytes);
        }
    }

    @Override
    void pieceEnded(Transfer transfer, long bytes) {
        if (transfer.slot() >= DEPTH) {
            return;
        }
        remote.heard = true;
        transfer.receivedBytes += bytes;
        if (transfer.piecesHeld == 0 && failure == null) {
            transfer.complete = true;
            arrived++;
        }
    }

    private void cancelFrom(long number) {
        for (int slot = 0; slot < DEPTH; slot++) {
            if (transfers[slot].number >= number) {
                transfers[slot].cancel();
            }
        }
    }

    @Override
    void cancelAll() {
        cancelFrom(0);
    }

    @Override
    boolean isCutOff(Transfer transfer) {
        return transfer.number >= last;
    }

    @Override
    public String toString() {
        return "the connection from " + remote;
    }
}
