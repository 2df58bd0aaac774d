package dev.ringway.ofi.connection;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import dev.ringway.natives.C;
import dev.ringway.ofi.binding.MemoryRegistrar;

/**
 * Writes each piece into the receiver's buffer, and cuts a message by its own length. A grant's target is the receive's
 * token, its address, and its key on each rail. The receiver posts nothing, and counts the pieces in whatever order
 * they land, by their immediate data:
 *
 * <pre>
 * bits 0-2 the number of pieces less 1   3-27 the receive's token   32-63 the piece's length, if the card has room
 * </pre>
 */
final class WritePath extends DataPath {
    private static final int COUNT_BITS = 3;

    private static final int TOKEN = 0;
    private static final int ADDRESS = 1;
    private static final int FIRST_KEY = 2;

    private final boolean carriesLengths;

    WritePath(Endpoint endpoint) {
        super(endpoint);
        this.carriesLengths = endpoint.rails[0].card().immediateBytes() >= Long.BYTES;
    }

    @Override
    boolean arm(Transfer receive) {
        receive.expose();
        return true;
    }

    @Override
    boolean disarm(Transfer receive) {
        receive.conceal();
        return true;
    }

    @Override
    boolean canCancel() {
        return false;
    }

    @Override
    int targetWords(int rails) {
        return FIRST_KEY + rails;
    }

    @Override
    void describe(Transfer receive, long target) {
        Region region = requireNonNull(receive.region);
        put(target, TOKEN, receive.token());
        for (int rail = 0; rail < receive.connection.remote.rails.length; rail++) {
            MemoryRegistrar.Entry entry = region.entry(rail);
            // All rails have one provider, and so count addresses from the same origin.
            put(target, ADDRESS, receive.address - entry.origin());
            put(target, FIRST_KEY + rail, entry.key());
        }
    }

    private static void put(long target, int word, long value) {
        C.MEMORY.set(JAVA_LONG, target + (long) word * Long.BYTES, value);
    }

    @Override
    long stripedBytes(Transfer message, Grant grant) {
        return message.bytes;
    }

    @Override
    boolean sendPiece(Transfer message, Grant grant, int rail, long offset, long bytes) {
        Remote remote = message.connection.remote;
        long immediate = (carriesLengths ? bytes << Integer.SIZE : 0)
                | grant.target[TOKEN] << COUNT_BITS
                | pieces(message.bytes, remote) - 1;
        boolean taken = endpoint.rails[rail].write(
                message.address + offset,
                bytes,
                message.descriptor(rail),
                immediate,
                remote.rails[rail],
                grant.target[ADDRESS] + offset,
                grant.target[FIRST_KEY + rail],
                endpoint.operations.next().context);
        if (taken) {
            message.hold(rail);
        }
        return taken;
    }

    /** Takes the completion of a peer's write. */
    void written(long immediate, long reportedBytes) {
        Transfer receive = endpoint.receives.get(immediate >>> COUNT_BITS);
        if (receive == null || !receive.exposed) {
            return;
        }
        receive.receivedBytes += carriesLengths ? immediate >>> Integer.SIZE : reportedBytes;
        if (++receive.piecesPosted > (immediate & (1 << COUNT_BITS) - 1)) {
            receive.conceal();
            receive.connection.pieceEnded(receive, 0);
            receive.connection.advance();
        }
    }
}
