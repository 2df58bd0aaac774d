package dev.ringway.ofi.binding;

import dev.ringway.natives.C;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Reads a rail's completions, which is also what makes its provider work. Guarded by the lock of the rail's owner. */
public final class CompletionQueue {
    /** Stands for the immediate data of a completion that has none. */
    public static final long NO_IMMEDIATE = -1;

    private static final int BATCH = 16;

    /** Receives completions, each identified by the context that it was posted with. */
    public interface Reader {
        /** Takes a success. The length and the immediate data mean something only for a receive. */
        void completed(long context, long bytes, long immediate);

        /** Takes a peer's write, which has no context because nothing was posted for it. */
        void written(long immediate, long bytes);

        /** Returns whether the operation was cancelled on purpose, so that its failure needs no explaining. */
        boolean dismiss(long context);

        /** Takes a failure. The context is 0 if the provider cannot tell which operation it was. */
        void failed(long context, FabricException failure);
    }

    private final Card card;
    private final long queue;
    private final InlineFunction.Bound read;
    private final InlineFunction.Bound readError;
    private final long entries;
    private final MemorySegment error;
    private final MemorySegment text;

    CompletionQueue(Card card, long queue, Arena arena) {
        this.card = card;
        this.queue = queue;
        this.read = InlineFunction.READ_QUEUE.of(queue);
        this.readError = InlineFunction.READ_ERROR.of(queue);
        this.entries = arena.allocate(BATCH * Field.ENTRY_SIZE, 64).address();
        this.error = arena.allocate(Field.ROOM, Long.BYTES);
        this.text = arena.allocate(Field.ROOM);
    }

    /**
     * Hands the available completions to a reader, and returns whether there were any.
     *
     * @throws FabricException if the queue itself is broken
     */
    public boolean poll(Reader reader) {
        long count = read.call(entries, BATCH, 0, 0, 0, 0, 0);
        if (count == -Fi.EAGAIN) {
            return false;
        }
        if (count == -Fi.EAVAIL) {
            pollError(reader);
            return true;
        }
        Libfabric.check(count, "fi_cq_read");
        for (long entry = entries; entry < entries + count * Field.ENTRY_SIZE; entry += Field.ENTRY_SIZE) {
            long flags = Field.ENTRY_FLAGS.of(entry);
            long immediate = (flags & Fi.REMOTE_CQ_DATA) == 0 ? NO_IMMEDIATE : Field.ENTRY_IMMEDIATE.of(entry);
            if ((flags & Fi.REMOTE_WRITE) != 0) {
                reader.written(immediate, Field.ENTRY_BYTES.of(entry));
            } else {
                reader.completed(Field.ENTRY_CONTEXT.of(entry), Field.ENTRY_BYTES.of(entry), immediate);
            }
        }
        return count > 0;
    }

    private void pollError(Reader reader) {
        long entry = error.fill((byte) 0).address();
        long count = readError.call(entry, 0, 0, 0, 0, 0, 0);
        if (count == -Fi.EAGAIN) {
            return;
        }
        Libfabric.check(count, "fi_cq_readerr");
        long context = Field.ERROR_CONTEXT.of(entry);
        if (reader.dismiss(context)) {
            return;
        }
        long code = Field.ERROR_PROVIDER_CODE.of(entry);
        long words = InlineFunction.PRINT_ERROR
                .of(queue)
                .call(code, Field.ERROR_DATA.of(entry), text.address(), text.byteSize(), 0, 0, 0);
        reader.failed(context, Libfabric.report(card, Field.ERROR_CODE.of(entry), code, C.string(words)));
    }
}
