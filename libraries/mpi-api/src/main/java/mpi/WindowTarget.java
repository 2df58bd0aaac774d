package mpi;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ringway.Buffer;
import dev.ringway.CollectiveException;
import dev.ringway.DataType;
import dev.ringway.ReceiveRequest;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;

/**
 * Serves the other ranks' accesses to this rank's part of a window, on a thread of its own, so that they complete while
 * the program computes. Ringway's own windows cannot do this job, because an MPI window is the program's memory, and
 * has locks and accumulations.
 *
 * <p>Requests are messages in a group that belongs to the window. One origin's requests are served in their order, and
 * one at a time, which makes accumulations atomic. A request is its {@link Kind}, then the tag for its reply or {@link
 * #NO_REPLY}, and for an access the operator, the byte offset, the count, the {@link TypeMap} and the packed operands.
 * A reply is the data, or as {@code UINT8} the text of an error in this or an earlier request of that origin.
 */
final class WindowTarget {
    enum Kind {
        /** Replies with the target's items if asked to, and then combines them with the operand. */
        ACCESS,
        COMPARE_AND_SWAP,
        FLUSH,
        LOCK_SHARED,
        LOCK_EXCLUSIVE,
        UNLOCK
    }

    static final int REQUEST_TAG = 0;
    static final int NO_REPLY = -1;

    /** A receive that has waited this long is posted anew, so that an idle window never times out. */
    private static final Duration RENEWAL = Duration.ofMillis(250);

    private static final byte[] NOTHING = {};

    private record Waiter(int origin, int replyTag, boolean exclusive) {}

    final dev.ringway.Group group;
    private final Thread thread;

    /** The memory. Offsets count through these in their order. This object's lock guards the list and its bytes. */
    private final List<MemorySegment> parts = new ArrayList<>();

    // The serving thread owns these.
    private final Queue<Waiter> waiters = new ArrayDeque<>();
    private final Map<Integer, String> errors = new HashMap<>();
    private int holders;
    private boolean heldExclusively;

    WindowTarget(dev.ringway.Group group) {
        this.group = group;
        this.thread = Thread.ofPlatform().daemon().name("ringway-mpi-window").unstarted(this::serve);
    }

    void start() {
        thread.start();
    }

    synchronized void attach(MemorySegment memory) {
        parts.add(memory);
    }

    /** Removes the part that starts where some memory does, and returns whether there was one. */
    synchronized boolean detach(MemorySegment memory) {
        return parts.removeIf(
                part -> part.address() == memory.address() && part.heapBase().equals(memory.heapBase()));
    }

    /** Makes the caller's stores visible to the serving thread, and that thread's to the caller. */
    synchronized void synchronize() {}

    /** Stops serving, which an empty request asks for, and closes the group. */
    void close() {
        try {
            group.sendBytes(NOTHING, group.rank(), REQUEST_TAG);
            var _ = thread.join(Duration.ofSeconds(5));
        } catch (CollectiveException e) {
            // The group has failed, which has ended the thread.
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            group.close();
        }
    }

    private void serve() {
        try {
            while (true) {
                ReceiveRequest next = group.async().receive(dev.ringway.Group.ANY_SOURCE, REQUEST_TAG);
                if (next.await(RENEWAL) || !next.cancel()) {
                    if (next.bytes().length == 0) {
                        return;
                    }
                    handle(next.status().source(), ByteBuffer.wrap(next.bytes()));
                }
            }
        } catch (RuntimeException | Error e) {
            // This does nothing if the group has failed. Otherwise it tells the ranks that would wait for a reply.
            group.abort(e);
        }
    }

    private void handle(int origin, ByteBuffer request) {
        Kind kind = Kind.values()[request.get()];
        int replyTag = request.getInt();
        switch (kind) {
            case ACCESS, COMPARE_AND_SWAP -> {
                byte[] before = NOTHING;
                try {
                    before = access(kind, request, replyTag != NO_REPLY);
                } catch (MPIException e) {
                    errors.putIfAbsent(origin, "in the window of rank " + group.rank() + ", " + e.getMessage());
                }
                reply(origin, replyTag, before);
            }
            case FLUSH -> reply(origin, replyTag, NOTHING);
            case LOCK_SHARED, LOCK_EXCLUSIVE -> waiters.add(new Waiter(origin, replyTag, kind == Kind.LOCK_EXCLUSIVE));
            case UNLOCK -> {
                holders--;
                reply(origin, replyTag, NOTHING);
            }
        }
        while (!waiters.isEmpty() && (holders == 0 || !(heldExclusively || waiters.element().exclusive))) {
            Waiter next = waiters.remove();
            holders++;
            heldExclusively = next.exclusive;
            var _ = group.async().send(Buffer.of(NOTHING), next.origin, next.replyTag);
        }
    }

    private synchronized byte[] access(Kind kind, ByteBuffer request, boolean fetches) {
        PredefinedOp op = PredefinedOp.values()[request.get()];
        long offset = request.getLong();
        int count = request.getInt();
        MemoryRegion items = locate(offset, count, TypeMap.decode(request));
        int size = (int) items.size();
        int operand = request.arrayOffset() + request.position();
        byte[] bytes = request.array();
        byte[] before = fetches ? items.pack() : NOTHING;
        if (kind == Kind.COMPARE_AND_SWAP) {
            if (Arrays.equals(before, 0, size, bytes, operand + size, operand + 2 * size)) {
                items.unpack(bytes, operand, size);
            }
        } else if (op == PredefinedOp.REPLACE) {
            items.unpack(bytes, operand, size);
        } else if (op != PredefinedOp.NO_OP) {
            items.unpack(op.combine(Arrays.copyOfRange(bytes, operand, operand + size), items.pack(), items.map));
        }
        return before;
    }

    private MemoryRegion locate(long offset, int count, TypeMap map) {
        long rest = offset;
        int part = 0;
        while (part < parts.size() - 1 && rest >= parts.get(part).byteSize()) {
            rest -= parts.get(part++).byteSize();
        }
        return MemoryRegion.locate(parts.isEmpty() ? MemorySegment.NULL : parts.get(part), rest, count, map);
    }

    private void reply(int origin, int tag, byte[] data) {
        if (tag != NO_REPLY) {
            String error = errors.remove(origin);
            Buffer reply = error == null ? Buffer.of(data) : Buffer.of(error.getBytes(UTF_8), DataType.UINT8);
            var _ = group.async().send(reply, origin, tag);
        }
    }
}
