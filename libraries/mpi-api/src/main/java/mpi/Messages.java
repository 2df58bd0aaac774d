package mpi;

import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.ReceiveRequest;
import java.util.Arrays;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Implements the point-to-point calls of one communicator. Any thread may use it. */
final class Messages {
    /** When a send ends. A ready send is a standard one. */
    enum Mode {
        STANDARD,
        BUFFERED,
        SYNCHRONOUS
    }

    private final Communicator communicator;
    private final dev.ringway.Group group;

    Messages(Communicator communicator, dev.ringway.Group group) {
        this.communicator = communicator;
        this.group = group;
    }

    /** Returns Ringway's number for a rank to send to. */
    int destination(int rank) {
        if (rank == MPI.PROC_NULL) {
            return dev.ringway.Group.NO_PEER;
        }
        return communicator.requireRank(rank, MPI.ERR_RANK);
    }

    /** Returns Ringway's number for a rank to receive from. */
    int source(int rank) {
        return rank == MPI.ANY_SOURCE ? dev.ringway.Group.ANY_SOURCE : destination(rank);
    }

    static int sendTag(int tag) {
        if (tag < 0) {
            throw new MPIException(MPI.ERR_TAG, "the tag " + tag + " is negative");
        }
        return tag;
    }

    static int receiveTag(int tag) {
        return tag == MPI.ANY_TAG ? dev.ringway.Group.ANY_TAG : sendTag(tag);
    }

    void send(Buffer packed, int dest, int tag) {
        try {
            group.send(packed, destination(dest), sendTag(tag));
        } catch (RuntimeException e) {
            throw MPIException.of(e);
        }
    }

    /**
     * Starts a send.
     *
     * @param copies whether the program may change the data at once
     */
    Operation startSend(Mode mode, boolean copies, Region data, int dest, int tag) {
        try {
            int peer = destination(dest);
            Buffer packed = copies || mode == Mode.BUFFERED ? data.copy() : data.input();
            dev.ringway.Request call = mode == Mode.SYNCHRONOUS
                    ? group.async().synchronousSend(packed, peer, sendTag(tag))
                    : group.async().send(packed, peer, sendTag(tag));
            if (mode != Mode.BUFFERED) {
                return communicator.track(Operation.Kind.SEND, call, Status::new);
            }
            var _ = communicator.track(Operation.Kind.BUFFERED_SEND, call, Status::new);
            return Operation.completed(new Status());
        } catch (RuntimeException e) {
            throw MPIException.of(e);
        }
    }

    Status receive(Region data, int source, int tag) {
        Buffer view = data instanceof MemoryRegion memory ? memory.view() : null;
        return view == null ? startReceive(true, data, source, tag).await() : receive(view, data.map, source, tag);
    }

    /** Receives items that have no gaps where they are to lie. */
    Status receive(Buffer view, TypeMap map, int source, int tag) {
        try {
            return checked(group.receive(view.anyType(), source(source), receiveTag(tag)), map);
        } catch (RuntimeException e) {
            throw MPIException.of(e, MPI.ERR_TRUNCATE);
        }
    }

    /**
     * Starts a receive.
     *
     * @param copies whether the program may use the buffer until it waits for the receive
     */
    Operation startReceive(boolean copies, Region data, int source, int tag) {
        Buffer view = !copies && data instanceof MemoryRegion memory ? memory.view() : null;
        try {
            if (view == null) {
                ReceiveRequest call = startMatching(source, tag);
                return communicator.track(Operation.Kind.RECEIVE, call, () -> deliver(call, data));
            }
            ReceiveRequest call = group.async().receive(view.anyType(), source(source), receiveTag(tag));
            return communicator.track(Operation.Kind.RECEIVE, call, () -> checked(call.status(), data.map));
        } catch (RuntimeException e) {
            throw MPIException.of(e);
        }
    }

    /** Starts to take a message, of any type and length, for which there is no buffer yet. */
    ReceiveRequest startMatching(int source, int tag) {
        return group.async().receive(source(source), receiveTag(tag));
    }

    /** Unpacks a message that {@link #startMatching} has taken. */
    Status deliver(ReceiveRequest message, Region data) {
        Status status = checked(message.status(), data.map);
        try {
            data.unpack(message.bytes());
        } catch (MPIException e) {
            throw new MPIException(e.getErrorClass(), describe(message.status()) + ": " + e.getMessage(), e.getCause());
        }
        return status;
    }

    /** Returns a message's status if its type suits its receive. Bytes suit any primitives, as they may be packed. */
    private Status checked(dev.ringway.Status message, TypeMap map) {
        DataType sent = message.type();
        DataType wanted = map.wireType;
        if (sent != wanted && message.count() > 0) {
            boolean objects = sent == Primitive.OBJECT.wireType || wanted == Primitive.OBJECT.wireType;
            if (objects || (sent != DataType.INT8 && wanted != DataType.INT8)) {
                throw new MPIException(
                        MPI.ERR_TYPE, describe(message) + " has " + nameOf(sent) + ", not " + nameOf(wanted));
            }
        }
        return new Status(message, map);
    }

    private String describe(dev.ringway.Status message) {
        return "the message from rank " + message.source() + " to rank " + communicator.rank + " with tag "
                + message.tag();
    }

    private static String nameOf(DataType type) {
        return Arrays.stream(Primitive.values())
                .filter(primitive -> primitive.wireType == type)
                .map(primitive -> "MPI." + primitive)
                .collect(Collectors.joining(" or "));
    }

    /** Sends and receives at once. The two regions may overlap. */
    Status sendReceive(Region out, int dest, int sendTag, Region in, int source, int receiveTag) {
        int from = source(source);
        int wanted = receiveTag(receiveTag);
        Buffer view = in instanceof MemoryRegion memory ? memory.view() : null;
        if (view != null) {
            Buffer packed =
                    out instanceof MemoryRegion sent && sent.overlaps((MemoryRegion) in) ? out.copy() : out.input();
            try {
                return checked(
                        group.sendReceive(packed, destination(dest), sendTag(sendTag), view.anyType(), from, wanted),
                        in.map);
            } catch (RuntimeException e) {
                throw MPIException.of(e, MPI.ERR_TRUNCATE);
            }
        }
        Operation send = startSend(Mode.STANDARD, false, out, dest, sendTag);
        Operation receive = startReceive(true, in, source, receiveTag);
        // The receive unpacks only when it is waited for, and so not before the send has ended.
        var _ = send.await();
        return receive.await();
    }

    Status probe(int source, int tag) {
        return MPIException.translating(() -> new Status(group.probe(source(source), receiveTag(tag))));
    }

    @Nullable
    Status tryProbe(int source, int tag) {
        return MPIException.translating(() -> group.tryProbe(source(source), receiveTag(tag)))
                .map(Status::new)
                .orElse(null);
    }
}
