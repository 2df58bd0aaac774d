package dev.ringway.ofi.connection;

import dev.ringway.ofi.binding.Rail;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Another endpoint, as this one knows it. All connections with it share this. */
final class Remote {
    /**
     * If a provider refuses for this long, it is probably connecting to a dead address, and is then asked less often.
     */
    private static final long EAGER_RETRY_NANOS = 100_000_000;

    private static final long SLOW_RETRY_NANOS = 10_000_000;

    final long secret;

    /** Its number on each rail that both have. Only the first is known before the introduction. */
    long[] rails;

    /** Whether its buffers may be in GPU memory. */
    boolean reachesGpus;

    /** The control packets to it that the provider still holds. */
    int packets;

    boolean heard;
    long silentNanos;
    boolean lost;

    private final String address;
    private @Nullable String name;
    private long refusedInPass = -1;
    private long firstRefusal;
    private long lastRefusal;

    Remote(long secret, Rail rail, byte[] address) {
        this.secret = secret;
        this.rails = new long[] {rail.insert(address)};
        this.address = rail.print(address);
    }

    void meet(EndpointDescription other, Endpoint endpoint) {
        if (name != null) {
            return;
        }
        long[] all = Arrays.copyOf(
                rails, Math.min(endpoint.rails.length, other.addresses().size()));
        for (int i = 1; i < all.length; i++) {
            all[i] = endpoint.rails[i].insert(other.addresses().get(i));
        }
        rails = all;
        reachesGpus = other.reachesGpus();
        name = other.name();
    }

    /** Returns whether the provider refused so recently that it is no use asking. */
    boolean isCongested(long pass) {
        return refusedInPass >= 0
                && (refusedInPass == pass
                        || (lastRefusal - firstRefusal > EAGER_RETRY_NANOS
                                && System.nanoTime() - lastRefusal < SLOW_RETRY_NANOS));
    }

    /** Notes whether the provider took an operation, and returns the same. */
    boolean note(boolean taken, long pass) {
        if (!taken) {
            lastRefusal = System.nanoTime();
            firstRefusal = refusedInPass < 0 ? lastRefusal : firstRefusal;
        }
        refusedInPass = taken ? -1 : pass;
        return taken;
    }

    @Override
    public String toString() {
        return name == null ? address : name + " (" + address + ")";
    }
}
