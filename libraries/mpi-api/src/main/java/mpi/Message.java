package mpi;

import dev.ringway.ReceiveRequest;
import org.jspecify.annotations.Nullable;

/** A message that a probe has taken, so that no other thread can receive it. One thread at a time uses it. */
public final class Message {
    private record Matched(Messages messages, ReceiveRequest call) {}

    private @Nullable Matched matched;

    /** Makes a null message. */
    public Message() {}

    /** {@return whether this holds no message} */
    public boolean isNull() {
        return matched == null;
    }

    /** {@return whether this holds what a probe of {@code MPI.PROC_NULL} gives} */
    public boolean isNoProc() {
        return matched != null && matched.call.status().source() == dev.ringway.Group.NO_PEER;
    }

    /** {@code MPI_Mprobe}. */
    public Status mProbe(int source, int tag, Comm comm) {
        Messages messages = comm.messages();
        return MPIException.translating(() -> hold(messages, messages.startMatching(source, tag)));
    }

    /** {@code MPI_Improbe}. It returns null if no message has arrived. */
    public @Nullable Status imProbe(int source, int tag, Comm comm) {
        Messages messages = comm.messages();
        if (messages.tryProbe(source, tag) == null) {
            return null;
        }
        try {
            ReceiveRequest call = messages.startMatching(source, tag);
            // Another thread may have taken the message meanwhile.
            return call.cancel() ? null : hold(messages, call);
        } catch (RuntimeException e) {
            throw MPIException.of(e);
        }
    }

    private Status hold(Messages messages, ReceiveRequest call) {
        Status status = new Status(call.status());
        matched = new Matched(messages, call);
        return status;
    }

    /** {@code MPI_Mrecv}. */
    public Status mRecv(@Nullable Object buf, int count, Datatype type) {
        Matched message = matched;
        if (message == null) {
            throw new MPIException(MPI.ERR_REQUEST, "this Message is null; call mProbe or imProbe first");
        }
        Region data = Region.of(buf, 0, type).forReceive(isNoProc() ? 0 : count);
        matched = null;
        return message.messages.deliver(message.call, data);
    }

    /** {@code MPI_Imrecv}. */
    public Request imRecv(@Nullable Object buf, int count, Datatype type) {
        return new Request(Operation.completed(mRecv(buf, count, type)));
    }
}
