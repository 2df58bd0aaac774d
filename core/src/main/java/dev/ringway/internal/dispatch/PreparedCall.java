package dev.ringway.internal.dispatch;

import dev.ringway.internal.engine.Schedule;
import org.jspecify.annotations.Nullable;

/**
 * Everything that can be worked out about a collective from its shape alone: who carries it out, and with which
 * offsets. It refers to no buffer. The {@link Router} fills it in. Owned by the driving thread.
 */
final class PreparedCall {
    /** Who carries a collective out. */
    enum Route {
        /** The engine runs the {@link #schedule}. */
        ENGINE,
        /** The library takes the call. */
        LIBRARY,
        /** The library is asked once the ranks have compared their blocks, as only then is the longest known. */
        LIBRARY_OR_ENGINE,
        /** The buffers are on a GPU, and are staged through host memory. */
        STAGED
    }

    // These three are the key in the table.
    long shape;
    long count;
    boolean inPlace;

    Route route = Route.ENGINE;
    final Schedule schedule = new Schedule();

    /** How the engine runs the call, for traces, or null if the library may take it. */
    @Nullable
    String algorithm;

    /** Whether the library may get the call without a {@link SignatureCheck}, if it was predicted. */
    boolean maySkipCheck;

    /** Whether the host must combine the result with a bias afterwards. */
    boolean foldsBias;
}
