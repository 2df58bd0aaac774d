package dev.ringway.internal.transport.shm;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/**
 * The memory of one direction of a lane. The writer fills a slot and then stores its header with release order; the
 * reader polls the header with acquire order. A short message is thus one cache line out and one in.
 *
 * <pre>
 *     0  slots read    written by the reader, read by the writer only when it runs out of room or waits for a loan
 *     8  bulk read
 *    16  fetched       how many bytes of the last FETCH frame the reader got
 *   128  revoked       set by the writer when lent memory may no longer be trusted
 *   256  slots         SLOTS of 64 bytes:
 *                         0  header   frame number + 1 (32 bits) | kind (2) | length (30)
 *                         8  stamp
 *                        16  INLINE: the bytes;  LOAN: nonce, file length, offset, descriptor;  BULK: unused;
 *                            FETCH: the addresses, in the writer's process, of the bytes and of this slot
 *  8448  bulk          the bytes of BULK frames, in order, each starting on a cache line
 * </pre>
 *
 * A slot is rewritten on every lap, so the low half of the 64-bit frame number is enough to tell new from old.
 */
final class RingLayout {
    static final long SLOTS_READ_AT = 0;
    static final long BULK_READ_AT = 8;
    static final long FETCHED_AT = 16;
    static final long REVOKED_AT = 128;
    static final int SLOTS = 128;
    static final long BULK_AT = 256 + SLOTS * 64;

    static final long STAMP = 8;
    static final long PAYLOAD = 16;
    static final int INLINE_BYTES = 48;
    static final long LOAN_NONCE = 16;
    static final long LOAN_FILE_BYTES = 24;
    static final long LOAN_OFFSET = 32;
    static final long LOAN_DESCRIPTOR = 40;

    static final long FETCH_ADDRESS = 16;
    static final long FETCH_SLOT_ADDRESS = 24;

    static final int INLINE = 0;
    static final int BULK = 1;
    static final int LOAN = 2;
    static final int FETCH = 3;

    static final VarHandle WORD = JAVA_LONG.varHandle();

    /** Casting a segment to this class spares its accesses the JDK's shared type profiles, as in the kernels. */
    static final Class<? extends MemorySegment> NATIVE = MemorySegment.NULL.getClass();

    private RingLayout() {}

    static long slotAt(long frame) {
        return 256 + (frame & (SLOTS - 1)) * 64;
    }

    static long header(long frame, int kind, long length) {
        return (frame + 1) << 32 | (long) kind << 30 | length;
    }

    static boolean announces(long header, long frame) {
        return (int) (header >>> 32) == (int) (frame + 1);
    }

    static int kind(long header) {
        return (int) header >>> 30;
    }

    static long length(long header) {
        return header & ((1 << 30) - 1);
    }

    static long wholeLines(long bytes) {
        return (bytes + 63) & -64;
    }
}
