package dev.ringway.internal.engine;

import dev.ringway.DataType;
import dev.ringway.internal.memory.HostBuffer;
import dev.ringway.internal.spi.Lane;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** The frames that wait to go to one peer, and the long messages that wait for its answer. Owned by the mailbox. */
final class Outbox {
    private final ArrayDeque<Transfer> queue = new ArrayDeque<>();
    private final List<Transfer> offered = new ArrayList<>();
    private final long[] offeredBytes = new long[1];
    private final HostBuffer length = HostBuffer.wrapArray(offeredBytes, 1, DataType.INT64);
    private long offers;

    void add(Transfer transfer, Transfer.Frame frame) {
        transfer.frame = frame;
        transfer.allSent = false;
        transfer.doneBytes = 0;
        if (frame == Transfer.Frame.OFFER) {
            transfer.offer = offers++;
            offered.add(transfer);
        }
        queue.add(transfer);
    }

    /** Returns the message of an offer that the peer has accepted. */
    Transfer accepted(long offer) {
        for (int i = 0; i < offered.size(); i++) {
            if (offered.get(i).offer == offer) {
                return offered.remove(i);
            }
        }
        throw new IllegalStateException("offer " + offer + " was accepted but never made");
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
            head.moved = true;
            moved = true;
        }
        if (head.allSent && lane.flush()) {
            queue.remove();
            head.finished = carriesData;
            return true;
        }
        return moved;
    }
}
