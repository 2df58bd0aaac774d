package dev.ringway.ucc;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNullElse;

import dev.ringway.natives.C;
import dev.ringway.natives.backend.LibraryException;
import dev.ringway.spi.BackendContext;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The allgather through which UCC's ranks find each other, carried by the engine. UCC calls it once more as a barrier
 * while a context is destroyed; by then it returns at once, as closing a group waits for no other rank. Where
 * that is not safe, {@link ErrorHandling} makes a context that needs no barrier.
 */
final class OutOfBand {
    /** The exchanges of groups that are being opened, by the number that UCC hands back. */
    private static final Map<Long, OutOfBand> OPENING = new ConcurrentHashMap<>();

    private static final AtomicLong NUMBERS = new AtomicLong();
    private static final long ALLGATHER = callback("allGather", "i(lllll)");
    private static final long ENDED = callback("ended", "i(l)");

    private final long number = NUMBERS.incrementAndGet();
    private final BackendContext context;
    private @Nullable Throwable failure;

    private OutOfBand(BackendContext context) {
        this.context = context;
    }

    /**
     * Runs steps in which UCC may call the allgather. If that fails, its exception is thrown in place of UCC's error.
     */
    static void during(BackendContext context, Consumer<OutOfBand> steps) {
        OutOfBand exchange = new OutOfBand(context);
        OPENING.put(exchange.number, exchange);
        try {
            steps.accept(exchange);
        } catch (LibraryException e) {
            throw exchange.failure == null ? e : C.rethrow(exchange.failure);
        } finally {
            OPENING.remove(exchange.number);
        }
    }

    /** Fills in a {@code ucc_oob_coll_t}. */
    void describe(MemorySegment oob) {
        oob.set(JAVA_LONG, Api.OOB.offset("allgather"), ALLGATHER);
        oob.set(JAVA_LONG, Api.OOB.offset("req_test"), ENDED);
        oob.set(JAVA_LONG, Api.OOB.offset("req_free"), ENDED);
        oob.set(JAVA_LONG, Api.OOB.offset("coll_info"), number);
        oob.set(JAVA_INT, Api.OOB.offset("n_oob_eps"), context.size());
        oob.set(JAVA_INT, Api.OOB.offset("oob_ep"), context.rank());
    }

    private static long callback(String method, String signature) {
        return C.callback(MethodHandles.lookup(), method, signature, Arena.global())
                .address();
    }

    static int allGather(long source, long destination, long bytes, long number, long request) {
        C.MEMORY.set(JAVA_LONG, request, number);
        OutOfBand exchange = OPENING.get(number);
        return exchange == null ? Api.OK : exchange.exchange(source, destination, bytes);
    }

    private int exchange(long source, long destination, long bytes) {
        try {
            long at = destination;
            for (byte[] part : context.allGather(C.at(source, bytes).toArray(JAVA_BYTE))) {
                if (part.length != bytes) {
                    throw new LibraryException(
                            "the ranks set UCC up differently; give all the same release and UCC_ variables");
                }
                C.at(at, bytes).copyFrom(MemorySegment.ofArray(part));
                at += bytes;
            }
            return Api.OK;
        } catch (Throwable e) {
            // An exception that escaped into C would end the process.
            failure = requireNonNullElse(failure, e);
            return Api.ERR_NO_MESSAGE;
        }
    }

    /** Tests or frees a request, which has ended by the time that it is handed out. */
    static int ended(long unusedRequest) {
        return Api.OK;
    }
}
