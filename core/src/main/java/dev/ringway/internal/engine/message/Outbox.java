package dev.ringway.internal.engine.message;

import static java.util.Objects.requireNonNull;

import dev.ringway.DataType;
import dev.ringway.internal.memory.HostBuffer;
import dev.ringway.internal.spi.Lane;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The frames that wait to go to one peer, and the long messages that wait for its answer. Owned by the mailbox. */
final class Outbox {
    private final ArrayDeque<Transfer> queue = new ArrayDeque<>();
    // The newest offer is kept apart from the others, so that a blocking send allocates nothing.
    private @Nullable Transfer newestOffer;
    private final Map<Long, Transfer> olderOffers = new HashMap<>();
    private final long[] offeredBytes = new long[1];
    private final HostBuffer length = HostBuffer.wrapArray(offeredBytes, 1, DataType.INT64);
    private long offers;

    void add(Transfer transfer, Transfer.Frame frame) {
        transfer.frame = frame;
        transfer.allSent = false;
        transfer.doneBytes = 0;
        if (frame == Transfer.Frame.OFFER) {
            transfer.offer = offers++;
            if (newestOffer != null) {
                olderOffers.put(newestOffer.offer, newestOffer);
            }
            newestOffer = transfer;
        }
        queue.add(transfer);
    }

    /** Returns the message of an offer that the peer has accepted. */
    Transfer accepted(long offer) {
        Transfer newest = newestOffer;
        if (newest != null && newest.offer == offer) {
            newestOffer = null;
            return newest;
        }
        return requireNonNull(olderOffers.remove(offer), "an offer was accepted but never made");
    }

    boolean isEmpty() {
        return queue.isEmpty();
    }

    /** Sends one frame if there is room, and returns whether anything moved. */
    boolean push(Lane lane) {
        Transfer head = queue.peek();
        if (head == null) {
            return false;
        }
        boolean carriesData = head.frame == Transfer.Frame.EAGER || head.frame == Transfer.Frame.DATA;
        boolean moved = false;
        if (!head.allSent) {
            if (head.frame == Transfer.Frame.OFFER) {
                offeredBytes[0] = head.bytes;
            }
            long sent = carriesData
                    ? lane.send(
                            head.stamp(),
                            head.buffer,
                            head.doneBytes,
                            head.bytes - head.doneBytes,
                            head.frame == Transfer.Frame.DATA ? Lane.CopyMode.ZERO_COPY : Lane.CopyMode.COPY)
                    : lane.send(
                            head.stamp(),
                            length,
                            0,
                            head.frame == Transfer.Frame.OFFER ? Long.BYTES : 0,
                            Lane.CopyMode.COPY);
            if (sent == Lane.FULL) {
                return false;
            }
            head.doneBytes += carriesData ? sent : 0;
            head.allSent = !carriesData || head.doneBytes == head.bytes;
            head.noteProgress();
            moved = true;
        }
        if (head.allSent && lane.flush()) {
            queue.remove();
            if (carriesData) {
                head.finish();
            }
            return true;
        }
        return moved;
    }
}
