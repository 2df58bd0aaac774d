package dev.ringway.ofi.connection;

import static java.util.Objects.requireNonNull;

import dev.ringway.ofi.binding.FabricException;
import org.jspecify.annotations.Nullable;

/** One message on its way, or one flush. Its connection uses it again once {@link #poll} has seen it end. */
public final class Transfer {
    /** What {@link #poll} returns while the transfer goes on. */
    public static final long PENDING = -1;

    private final Connection connection;
    private final int slot;
    private final Operation.Owner owner = new Owner();

    /** What the provider holds, by rail. */
    private final @Nullable Operation[] operations;

    long number = -1;
    long address;

    /** The length of the message or, for a receive, of the buffer. */
    long bytes;

    long receivedBytes;

    /** Null while the transfer is free. */
    @Nullable
    Region region;

    int piecesPosted;
    int piecesHeld;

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
        synchronized (connection.endpoint) {
            if (region == null) {
                throw new IllegalStateException("the request has ended already");
            }
            if (!isDone()) {
                connection.endpoint.pass();
            }
            if (isDone()) {
                region = null;
                return connection instanceof Outbound ? bytes : receivedBytes;
            }
            connection.checkCanComplete(this);
            return PENDING;
        }
    }

    void start(long messageNumber, long start, long length, Region within) {
        number = messageNumber;
        address = start;
        bytes = length;
        region = within;
        receivedBytes = 0;
        piecesPosted = 0;
        complete = false;
    }

    boolean isDone() {
        return complete && piecesHeld == 0;
    }

    boolean isUnderWay() {
        return region != null && !isDone();
    }

    long descriptor(int rail) {
        return requireNonNull(region).descriptor(rail);
    }

    /** Records that the provider has taken the endpoint's next operation, as a piece of this transfer. */
    void hold(int rail) {
        operations[rail] = connection.endpoint.operations.begin(owner, rail);
        piecesHeld++;
        connection.piecesHeld++;
    }

    void cancel() {
        for (int rail = 0; rail < operations.length && !connection.endpoint.isDead(); rail++) {
            Operation operation = operations[rail];
            if (operation != null && !operation.cancelled) {
                operation.cancelled = true;
                connection.endpoint.rails[rail].cancel(operation.context);
            }
        }
    }

    private final class Owner implements Operation.Owner {
        @Override
        public void completed(Operation operation, long length) {
            release(operation);
            if (!operation.cancelled) {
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
            operations[operation.index] = null;
            piecesHeld--;
            connection.piecesHeld--;
        }
    }
}
