package dev.ringway.ofi.binding;

import dev.ringway.natives.C;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Reads the errors that belong to none of a rail's operations. EFA aborts the process if it has no such queue to put
 * them in. Guarded by the lock of the rail's owner.
 */
final class EventQueue {
    private final Card card;
    private final long queue;
    private final MemorySegment entry;
    private final MemorySegment text;

    EventQueue(Card card, long queue, Arena arena) {
        this.card = card;
        this.queue = queue;
        this.entry = arena.allocate(Field.ROOM, Long.BYTES);
        this.text = arena.allocate(Field.ROOM, Long.BYTES);
    }

    /** Takes the next event, and returns it if it is an error. */
    @Nullable
    FabricException poll() {
        long at = entry.fill((byte) 0).address();
        if (InlineFunction.READ_EVENT.call(queue, text.address(), at, Field.ROOM) != -Fi.EAVAIL
                || InlineFunction.READ_EVENT_ERROR.call(queue, at) <= 0) {
            return null;
        }
        long code = Field.EVENT_PROVIDER_CODE.of(at);
        long words = InlineFunction.PRINT_EVENT_ERROR
                .of(queue)
                .call(code, Field.EVENT_DATA.of(at), text.address(), text.byteSize(), 0, 0, 0);
        return Libfabric.report(card, Field.EVENT_CODE.of(at), code, C.string(words));
    }
}
