package dev.ringway.ofi.binding;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;

/** Registers memory with one rail, in whichever mode its provider demands. Guarded by the lock of the rail's owner. */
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
    private final Set<Long> open = new HashSet<>();
    private long keys;

    MemoryRegistrar(Card card, long domain, long endpoint) {
        long keyBytes = Field.DOMAIN_KEY_SIZE.of(Field.INFO_DOMAIN.of(card.info()));
        this.card = card;
        this.domain = domain;
        this.endpoint = endpoint;
        this.keyMask = keyBytes > 0 && keyBytes < Long.BYTES ? (1L << Byte.SIZE * keyBytes) - 1 : -1;
    }

    public Entry register(Memory memory) {
        long object = 0;
        try {
            object = create(memory);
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

    private long create(Memory memory) {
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
            long flush = !card.reachesGpus() ? 0 : memory.kind() == Memory.Kind.HOST ? Fi.READ : Fi.REMOTE_READ;
            Field.REQUEST_RANGES.set(request, range);
            Field.REQUEST_RANGE_COUNT.set(request, 1);
            Field.REQUEST_ACCESS.set(request, Fi.SEND | Fi.RECV | flush);
            Field.REQUEST_INTERFACE.set(request, memory.kind().code);
            Field.REQUEST_DEVICE.set(request, memory.device());
            long flags = memory.dmabuf() >= 0 ? Fi.Later.MR_DMABUF : 0;
            // Short keys wrap around, so a new key may collide with one that is still in use.
            int status = -Fi.ENOKEY;
            for (int i = 0; i < KEY_ATTEMPTS && status == -Fi.ENOKEY; i++) {
                Field.REQUEST_KEY.set(request, card.demands(Fi.MR_PROV_KEY) ? 0 : ++keys & keyMask);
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
        close(entry.object);
    }

    private void close(long object) {
        if (open.contains(object) && InlineFunction.CLOSE.call(object) == 0) {
            open.remove(object);
        }
    }

    void closeAll() {
        open.forEach(InlineFunction.CLOSE::call);
        open.clear();
    }
}
