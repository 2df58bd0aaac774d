package dev.ringway.internal.spi;

import dev.ringway.Buffer;
import dev.ringway.spi.Call;
import org.jspecify.annotations.Nullable;

/** What Ringway's own back ends may read from a {@link Call} beyond the public interface. Every call implements it. */
public interface InternalCall extends Call {
    static InternalCall of(Call call) {
        return (InternalCall) call;
    }

    /** Returns the bias of an allreduce, or null. Only a back end that {@link StreamBackend#foldsBias} reads it. */
    @Nullable
    Buffer bias();

    /** Returns the buffers of a call on a list, which has no input or output of its own, or else null. */
    Buffer @Nullable [] list();

    /** Returns what the library's own module has attached through {@link InternalStream#withOptions}, or null. */
    @Nullable
    Object options();
}
