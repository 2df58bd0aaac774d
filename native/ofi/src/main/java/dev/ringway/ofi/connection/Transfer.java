package dev.ringway.ofi.connection;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.util.Objects.requireNonNull;

import dev.ringway.natives.C;
import dev.ringway.ofi.binding.FabricException;
import org.jspecify.annotations.Nullable;

/**
 * One message on its way, or one flush. The first receive of a group also stands for the rest. Its connection uses it
 * again once {@link #poll} has seen it end.
 */
public final class Transfer {
    /** What {@link #poll} returns while the transfer goes on. */
    public static final long PENDING = -1;

    /** The index of the operation that copies an eager message into a GPU. A piece's index is its rail. */
    private static final int COPY = -1;

    final Connection connection;

    private final int slot;
    private final Operation.Owner owner = new Owner();

    /** The pieces that the provider holds, by rail. */
    private final @Nullable Operation[] operations;

    private int token = TokenTable.NONE;

    /** Null for a flush. */
    @Nullable
    MessageQueue queue;

    /** Its place among the messages of its queue. */
    long number;

    long address;

    /** The length of the message or, for a receive, of the buffer. */
    long bytes;

    long receivedBytes;

    /** Null while the transfer is free. */
    @Nullable
    Region region;

    /** The next receive of its group. */
    @Nullable
    Transfer next;

    /** The eager message that it has yet to copy into GPU memory. */
    @Nullable
    PacketBuffer packet;

    /** How many pieces have been posted or, for a receive of writes, have landed. */
    int piecesPosted;

    /** How many operations, and how many grants to write, may still touch its buffer. */
    int piecesHeld;

    /** Whether the peer may write to its buffer. */
    boolean exposed;

    /** Whether the message has left in part, if this sends it, or has come whole, if this receives it. */
    boolean matched;

    /** Whether nothing remains but for the provider to complete the pieces. */
    boolean complete;

    Transfer(Connection connection, int slot) {
        this.connection = connection;
        this.slot = slot;
        this.operations = new Operation[connection.endpoint.rails.length];
    }

    /** Returns its number for {@link Connection#transfer}. */
    public int slot() {
        return slot;
    }

    /**
     * Lets the whole endpoint progress, and returns the length of the message if it has ended, or else {@link
     * #PENDING}.
     *
     * @throws FabricException if it never will. Its buffer is free only when the connection has been closed.
     */
    public long poll() {
        return poll(0);
    }

    /**
     * Does the same for a group, which ends when all of its receives have.
     *
     * @param lengths the address of an {@code int} for the length of each message, or 0
     */
    public long poll(long lengths) {
        synchronized (connection.endpoint) {
            if (region == null) {
                throw new IllegalStateException("the request has ended already");
            }
            if (!isGroupDone()) {
                connection.endpoint.pass();
            }
            if (isGroupDone()) {
                releaseGroup(lengths);
                return length();
            }
            for (Transfer member = this; member != null; member = member.next) {
                connection.checkCanComplete(member);
            }
            return PENDING;
        }
    }

    private boolean isGroupDone() {
        return isDone() && (next == null || next.isGroupDone());
    }

    private long length() {
        return connection instanceof Outbound ? bytes : receivedBytes;
    }

    private void releaseGroup(long lengths) {
        if (lengths != 0) {
            C.MEMORY.set(JAVA_INT, lengths, (int) length());
        }
        if (queue != null) {
            queue.remove(this);
        }
        region = null;
        connection.recycle(this);
        if (next != null) {
            next.releaseGroup(lengths == 0 ? 0 : lengths + Integer.BYTES);
        }
    }

    void start(long start, long length, Region within) {
        queue = null;
        next = null;
        address = start;
        bytes = length;
        region = within;
        receivedBytes = 0;
        piecesPosted = 0;
        matched = false;
        complete = false;
    }

    boolean isDone() {
        return complete && piecesHeld == 0;
    }

    boolean isUnderWay() {
        return region != null && !isDone();
    }

    boolean isOnHost() {
        return requireNonNull(region).isOnHost();
    }

    long descriptor(int rail) {
        return requireNonNull(region).descriptor(rail);
    }

    /** Returns the number by which a peer names it. It keeps that until its connection is gone. */
    int token() {
        if (token == TokenTable.NONE) {
            token = connection.endpoint.receives.add(this);
        }
        return token;
    }

    /** Gives back what it has from the endpoint. */
    void dispose() {
        connection.endpoint.receives.remove(token);
        token = TokenTable.NONE;
        dropPacket();
    }

    /** Records that the provider has taken the endpoint's next operation, as a piece of this transfer. */
    void hold(int rail) {
        operations[rail] = connection.endpoint.operations.begin(owner, rail);
        count(1);
    }

    /** Records that the provider has taken the endpoint's next operation, as the copy of its {@link #packet}. */
    void holdCopy() {
        connection.endpoint.operations.begin(owner, COPY);
        count(1);
    }

    void expose() {
        exposed = true;
        count(1);
    }

    void conceal() {
        if (exposed) {
            exposed = false;
            count(-1);
        }
    }

    private void count(int pieces) {
        piecesHeld += pieces;
        connection.piecesHeld += pieces;
    }

    /** Cancels its posted receives, and returns false if the provider has yet to be asked again. */
    boolean cancelPieces() {
        boolean all = true;
        for (int rail = 0; rail < operations.length; rail++) {
            Operation operation = operations[rail];
            if (operation != null && !operation.cancelled) {
                operation.cancelled = connection.endpoint.rails[rail].cancel(operation.context);
                all &= operation.cancelled;
            }
        }
        return all;
    }

    private void dropPacket() {
        if (packet != null) {
            connection.endpoint.control.buffers.giveBack(packet);
            packet = null;
        }
    }

    private final class Owner implements Operation.Owner {
        @Override
        public void completed(Operation operation, long length) {
            release(operation);
            if (!operation.cancelled && queue != null && !matched) {
                connection.pieceEnded(Transfer.this, length);
            }
            connection.advance();
        }

        @Override
        public void failed(Operation operation, FabricException failure) {
            complete = false;
            release(operation);
            connection.fail(failure);
        }

        private void release(Operation operation) {
            if (operation.index == COPY) {
                dropPacket();
            } else {
                operations[operation.index] = null;
            }
            count(-1);
        }
    }
}
