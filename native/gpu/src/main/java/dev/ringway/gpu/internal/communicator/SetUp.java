package dev.ringway.gpu.internal.communicator;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.gpu.Device;
import dev.ringway.gpu.internal.binding.Api;
import dev.ringway.gpu.internal.binding.Config;
import dev.ringway.gpu.internal.binding.Symbol;
import dev.ringway.internal.support.Backoff;
import dev.ringway.internal.support.Clock;
import dev.ringway.internal.support.Deadline;
import dev.ringway.internal.support.Log;
import dev.ringway.internal.support.TextFormat;
import dev.ringway.internal.support.Threads;
import dev.ringway.natives.C;
import dev.ringway.natives.Libc;
import dev.ringway.spi.BackendContext;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Makes one communicator. The library does that on the calling thread, with more stack than a Java thread has, and
 * waits for the other ranks without a deadline. So it gets a thread of its own, which is abandoned if the group fails
 * or its time is up. Owned by the caller.
 */
public final class SetUp {
    /** NVIDIA finds 8 MiB enough for the search of a large topology. */
    private static final long STACK_BYTES = 16 << 20;

    private static final int SHRINK_DEFAULT = 0;

    /** A call that writes the new handle to a cell. */
    private interface Maker {
        int make(long cell, MemorySegment config, Arena arena);
    }

    private final Device device;
    private final BackendContext context;
    private final Config config;
    private final Communicator.Closing closing;
    private final CompletableFuture<Long> made = new CompletableFuture<>();

    public SetUp(Device device, BackendContext context, Config config, Communicator.Closing closing) {
        this.device = device;
        this.context = context;
        this.config = config;
        this.closing = closing;
    }

    public byte[] newId() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment id = arena.allocate(Api.ID_BYTES);
            device.makeCurrent();
            Communicator.check(Api.call(Symbol.UNIQUE_ID, id), context, Symbol.UNIQUE_ID);
            return id.toArray(JAVA_BYTE);
        }
    }

    /** Makes a communicator from nothing. With several ids, each serves a share of the ranks as they meet. */
    public Communicator init(List<byte[]> ids) {
        return run(ids.size() == 1 ? "ncclCommInitRankConfig" : Symbol.INIT_SCALABLE, (cell, struct, arena) -> {
            MemorySegment all = arena.allocate((long) Api.ID_BYTES * ids.size());
            for (int i = 0; i < ids.size(); i++) {
                MemorySegment.copy(ids.get(i), 0, all, JAVA_BYTE, (long) Api.ID_BYTES * i, Api.ID_BYTES);
            }
            return ids.size() == 1
                    ? Api.init(cell, context.size(), all, context.rank(), struct)
                    : Api.call(Symbol.INIT_SCALABLE, cell, context.size(), context.rank(), ids.size(), all, struct);
        });
    }

    /** Makes a communicator of some of a parent's ranks, all of which call this. */
    public Communicator split(Communicator parent, int color) {
        return run(
                Symbol.SPLIT,
                (cell, struct, _) -> parent.use(
                        Symbol.SPLIT,
                        comm -> parent.settle(Api.call(Symbol.SPLIT, comm, color, context.rank(), cell, struct))));
    }

    /** Makes a communicator of the survivors of a parent that {@link Communicator#canShrink}. */
    public Communicator shrink(Communicator parent, int[] lost) {
        return run(Symbol.SHRINK, (cell, struct, arena) -> {
            if (!parent.lock.tryLock()) {
                return Api.INVALID_USAGE;
            }
            try {
                return !parent.watchdog.isRevoked()
                        ? Api.INVALID_USAGE
                        : Api.call(
                                Symbol.SHRINK,
                                parent.handle,
                                arena.allocateFrom(JAVA_INT, lost),
                                lost.length,
                                cell,
                                struct,
                                SHRINK_DEFAULT);
            } finally {
                parent.lock.unlock();
            }
        });
    }

    /** Returns the id that the newcomers need for a {@link #grow}. Rank 0 calls this. */
    public byte[] newIdToGrow(Communicator parent) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment id = arena.allocate(Api.ID_BYTES);
            parent.perform(Symbol.GROW_ID, comm -> Api.call(Symbol.GROW_ID, comm, id));
            return id.toArray(JAVA_BYTE);
        }
    }

    /**
     * Makes a communicator of a parent's ranks and some newcomers, who have no parent. The parent is not locked,
     * because it has to stay usable if a newcomer dies and this call never returns.
     */
    public Communicator grow(@Nullable Communicator parent, byte[] id) {
        if (parent != null) {
            parent.retain();
        }
        return run(Symbol.GROW, (cell, struct, arena) -> {
            try {
                return Api.call(
                        Symbol.GROW,
                        parent == null ? 0L : parent.handle,
                        context.size(),
                        parent == null || context.rank() == 0 ? arena.allocateFrom(JAVA_BYTE, id) : MemorySegment.NULL,
                        parent == null ? context.rank() : -1,
                        cell,
                        struct);
            } finally {
                if (parent != null) {
                    parent.release();
                }
            }
        });
    }

    private Communicator run(Object what, Maker maker) {
        long start = Clock.nanoTime();
        var _ = Threads.daemon("ringway-nccl-set-up").stackSize(STACK_BYTES).start(() -> make(what, maker));
        try {
            var _ = Deadline.after(context.timeout()).await(made, () -> {
                if (context.hasFailed()) {
                    made.completeExceptionally(new CollectiveException(
                            Reason.ABORTED, List.of(context.rank()), "the group has failed during " + what, null));
                }
            });
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            made.completeExceptionally(Watchdog.gaveUp(context, true, what));
        } catch (TimeoutException e) {
            made.completeExceptionally(Watchdog.gaveUp(context, false, what));
        } catch (ExecutionException e) {
            Log.debug(what + " has failed", e);
        }
        if (made.isCompletedExceptionally()) {
            throw C.rethrow(made.exceptionNow());
        }
        Log.debug("rank " + context.rank() + " has made a communicator by " + what + " in "
                + TextFormat.duration(Clock.nanoTime() - start));
        return new Communicator(device, context, made.resultNow(), closing);
    }

    private void make(Object what, Maker maker) {
        // The cell is freed only on success, because the library may still write to it after a failure.
        long cell = Libc.calloc(Long.BYTES);
        try (Arena arena = Arena.ofConfined()) {
            device.makeCurrent();
            int result = maker.make(cell, config.toStruct(arena, Api.VERSION), arena);
            if (result == Api.SUCCESS || result == Api.IN_PROGRESS) {
                result = awaitReady(cell, arena.allocate(JAVA_INT));
            }
            Communicator.check(result, context, what);
            if (made.complete(C.MEMORY.get(JAVA_LONG, cell))) {
                Libc.free(cell);
                return;
            }
        } catch (RuntimeException | Error e) {
            made.completeExceptionally(e);
        }
        long handle = C.MEMORY.get(JAVA_LONG, cell);
        if (handle != 0) {
            Log.debug("aborting a communicator that nobody waits for gave " + Api.call(Symbol.ABORT, handle));
        }
    }

    /** Returns the state of a new communicator, once one that does not block has finished in the background. */
    private int awaitReady(long cell, MemorySegment scratch) {
        for (long start = Clock.nanoTime(); ; Backoff.pause(Clock.nanoTime() - start)) {
            long handle = C.MEMORY.get(JAVA_LONG, cell);
            int state = handle == 0 ? Api.IN_PROGRESS : Api.stateOf(handle, scratch);
            if (state != Api.IN_PROGRESS || made.isDone()) {
                return state;
            }
        }
    }
}
