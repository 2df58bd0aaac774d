package dev.ringway.internal.backend;

import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.spi.Call;
import org.jspecify.annotations.Nullable;

/** All that there is to a call. Every call of a group is one. */
public interface InnerCall extends Call {
    /** The edition of a call that is not expected again. */
    long ONCE = 0;

    static InnerCall of(Call call) {
        return (InnerCall) call;
    }

    /** Returns a hash of a collective's place in the sequence and of every argument that must be equal on all ranks. */
    long signature();

    /**
     * Returns {@link #ONCE}, or a number that this object has only while it has the very same arguments. Such a call is
     * short, even and on the host, so a back end may hold on to its buffers and to what it has worked out from them.
     */
    default long edition() {
        return ONCE;
    }

    /** Returns what an allreduce on a device combines with its result, for a {@link StreamBackend} that folds it. */
    default @Nullable Buffer bias() {
        return null;
    }

    /** Reports the message that a receive or a probe matched. */
    void matched(int source, int tag, DataType type, long count);
}
