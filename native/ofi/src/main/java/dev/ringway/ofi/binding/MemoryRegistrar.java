package dev.ringway.ofi.binding;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.stream.Stream;

/**
 * Registers memory with one rail, in whichever mode its provider demands. Unless the card {@linkplain Card#isThreadSafe
 * is thread-safe}, the caller holds the lock of the rail's owner.
 */
public final class MemoryRegistrar {
    private static final int KEY_ATTEMPTS = 256;

    /**
     * Memory that is registered with a rail.
     *
     * @param descriptor the descriptor for local operations
     * @param key the key for remote operations
     * @param origin what a remote operation subtracts from an address
     */
    public record Entry(long object, long descriptor, long key, long origin) {}

    private final Card card;
    private final long domain;
    private final long endpoint;
    private final long keyMask;
    private final Set<Long> open = ConcurrentHashMap.newKeySet();

    /** Starts at random, as a key lets whoever can reach the endpoint write to the memory. */
    private final AtomicLong keys = new AtomicLong(new SecureRandom().nextLong());

    /** Lets registrations overlap, as one may take seconds, and makes {@link #shut} wait for them. */
    private final ReadWriteLock closing = new ReentrantReadWriteLock();

    private boolean closed;

    MemoryRegistrar(Card card, long domain, long endpoint) {
        long keyBytes = Field.DOMAIN_KEY_SIZE.of(Field.INFO_DOMAIN.of(card.info()));
        this.card = card;
        this.domain = domain;
        this.endpoint = endpoint;
        this.keyMask = keyBytes > 0 && keyBytes < Long.BYTES ? (1L << Byte.SIZE * keyBytes) - 1 : -1;
    }

    /**
     * Registers memory for all that its card's protocol does with it.
     *
     * @param readable whether it is the source of loopback reads
     */
    public Entry register(Memory memory, boolean readable) {
        closing.readLock().lock();
        try {
            if (closed) {
                throw new FabricException(FabricException.Origin.CALLER, card + " is closed");
            }
            return createAndEnable(memory, readable);
        } finally {
            closing.readLock().unlock();
        }
    }

    private Entry createAndEnable(Memory memory, boolean readable) {
        long object = 0;
        try {
            object = create(memory, readable);
            open.add(object);
            if (card.demands(Fi.MR_ENDPOINT)) {
                Libfabric.check(InlineFunction.BIND.call(object, endpoint), "fi_mr_bind");
                Libfabric.check(InlineFunction.CONTROL.call(object, Fi.ENABLE), "fi_mr_enable");
            }
            long origin = card.demands(Fi.MR_VIRT_ADDR) ? 0 : memory.address();
            return new Entry(object, Field.MR_DESCRIPTOR.of(object), Field.MR_KEY.of(object), origin);
        } catch (FabricException e) {
            close(object);
            throw new FabricException(
                    e.origin(),
                    "cannot register " + memory + " with " + card + ": " + e.getMessage()
                            + "; the limit on locked memory (ulimit -l) is " + lockLimit());
        }
    }

    private long create(Memory memory, boolean readable) {
        try (Arena arena = Arena.ofConfined()) {
            long request = arena.allocate(Field.ROOM, Long.BYTES).address();
            long range = arena.allocate(Field.ROOM, Long.BYTES).address();
            MemorySegment object = arena.allocate(JAVA_LONG);
            if (memory.dmabuf() >= 0) {
                Field.DMABUF_FILE.set(range, memory.dmabuf());
                Field.DMABUF_OFFSET.set(range, memory.dmabufOffset());
                Field.DMABUF_BYTES.set(range, memory.bytes());
                Field.DMABUF_BASE.set(range, memory.address() - memory.dmabufOffset());
            } else {
                Field.RANGE_START.set(range, memory.address());
                Field.RANGE_BYTES.set(range, memory.bytes());
            }
            long reads = readable ? Fi.READ | Fi.REMOTE_READ : 0;
            long writes = card.protocol() == Protocol.WRITE ? Fi.WRITE | Fi.REMOTE_WRITE : 0;
            Field.REQUEST_RANGES.set(request, range);
            Field.REQUEST_RANGE_COUNT.set(request, 1);
            Field.REQUEST_ACCESS.set(request, Fi.SEND | Fi.RECV | reads | writes);
            Field.REQUEST_INTERFACE.set(request, memory.kind().code);
            Field.REQUEST_DEVICE.set(request, memory.device());
            long flags = memory.dmabuf() >= 0 ? Fi.Later.MR_DMABUF : 0;
            // Short keys wrap around, so a new key may collide with one that is still in use.
            int status = -Fi.ENOKEY;
            for (int i = 0; i < KEY_ATTEMPTS && status == -Fi.ENOKEY; i++) {
                Field.REQUEST_KEY.set(request, card.demands(Fi.MR_PROV_KEY) ? 0 : keys.incrementAndGet() & keyMask);
                status = InlineFunction.REGISTER.call(domain, request, flags, object.address());
            }
            Libfabric.check(status, "fi_mr_regattr");
            return object.get(JAVA_LONG, 0);
        }
    }

    private static String lockLimit() {
        try (Stream<String> limits = Files.lines(Path.of("/proc/self/limits"))) {
            return limits.filter(line -> line.startsWith("Max locked memory"))
                    .map(line -> line.replaceFirst("Max locked memory +(\\S+).*", "$1"))
                    .map(limit -> limit.equals("unlimited") ? limit : limit + " bytes")
                    .findFirst()
                    .orElse("unknown");
        } catch (IOException e) {
            return "unknown";
        }
    }

    /** Undoes a registration. If the provider refuses, the registration is freed when the rail closes. */
    public void deregister(Entry entry) {
        closing.readLock().lock();
        try {
            if (!closed) {
                close(entry.object);
            }
        } finally {
            closing.readLock().unlock();
        }
    }

    private void close(long object) {
        // It leaves the set first, because another thread's registration may get its address once it is closed.
        if (open.remove(object) && InlineFunction.CLOSE.call(object) != 0) {
            open.add(object);
        }
    }

    /** Waits for a registration that is under way, and refuses any further. The rest is left to {@link #closeAll}. */
    void shut() {
        closing.writeLock().lock();
        try {
            closed = true;
        } finally {
            closing.writeLock().unlock();
        }
    }

    void closeAll() {
        open.forEach(InlineFunction.CLOSE::call);
        open.clear();
    }
}
