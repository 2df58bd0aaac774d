package dev.ringway.ofi.connection;

import org.jspecify.annotations.Nullable;

/**
 * One end's transfers of one tag. Each tag numbers its messages from 0, and the nth send fills the nth receive, so no
 * tag ever waits for another.
 */
abstract sealed class MessageQueue permits ReceiveQueue, SendQueue {
    static final int DEPTH = Connection.DEPTH;

    final int tag;

    /** How many transfers the owner has started. */
    long started;

    private final @Nullable Transfer[] ring = new Transfer[DEPTH];

    MessageQueue(int tag) {
        this.tag = tag;
    }

    static int slotOf(long number) {
        return (int) number & DEPTH - 1;
    }

    /** Returns whether there is room for a transfer that comes after some others that have yet to start. */
    final boolean hasRoomAfter(int others) {
        return ring[slotOf(started + others)] == null;
    }

    final void add(Transfer transfer) {
        transfer.queue = this;
        transfer.number = started++;
        ring[slotOf(transfer.number)] = transfer;
    }

    final void remove(Transfer transfer) {
        ring[slotOf(transfer.number)] = null;
    }

    /** Returns the transfer of a message, unless it has not started or has been released. */
    final @Nullable Transfer find(long number) {
        Transfer transfer = ring[slotOf(number)];
        return transfer != null && transfer.number == number ? transfer : null;
    }
}
