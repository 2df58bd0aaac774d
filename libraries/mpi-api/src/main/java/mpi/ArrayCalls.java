package mpi;

import dev.ringway.Buffer;
import org.jspecify.annotations.Nullable;

/**
 * Makes the commonest blocking calls on arrays of a predefined datatype without a {@link Region}, which adds a fifth to
 * an allreduce of one number. In any other case, a bad argument included, a method does nothing and says so.
 */
final class ArrayCalls {
    private ArrayCalls() {}

    private static @Nullable Buffer wrap(@Nullable Object array, int offset, int count, @Nullable Datatype type) {
        Primitive primitive = type == null ? null : type.onlyPrimitive;
        Buffer whole = primitive == null || array == null ? null : primitive.wrap(array);
        if (whole == null || offset < 0 || count < 0 || count > whole.count() - offset) {
            return null;
        }
        return count == whole.count() ? whole : whole.slice(offset, count);
    }

    /** Returns whether it has sent. */
    static boolean send(
            Messages messages, @Nullable Object array, int offset, int count, Datatype type, int dest, int tag) {
        Buffer data = wrap(array, offset, count, type);
        if (data != null) {
            messages.send(data, dest, tag);
        }
        return data != null;
    }

    /** Returns the status, or null if it has not received. */
    static @Nullable Status receive(
            Messages messages, @Nullable Object array, int offset, int count, Datatype type, int source, int tag) {
        Buffer data = wrap(array, offset, count, type);
        return data == null ? null : messages.receive(data, Datatype.mapOf(type), source, tag);
    }

    /** Returns whether it has reduced. */
    @SuppressWarnings("ReferenceEquality")
    static boolean allReduce(
            Communicator on,
            @Nullable Object in,
            int inOffset,
            @Nullable Object out,
            int outOffset,
            int count,
            Datatype type,
            @Nullable Op op) {
        Buffer from = wrap(in, inOffset, count, type);
        Buffer to = in != out ? wrap(out, outOffset, count, type) : inOffset == outOffset ? from : null;
        if (from == null || to == null || op == null || op.predefined == null || op.predefined.findsLocation()) {
            return false;
        }
        try {
            on.group.allReduce(from, to, op.predefined.forType(Datatype.mapOf(type)));
            return true;
        } catch (RuntimeException e) {
            throw MPIException.of(e);
        }
    }
}
