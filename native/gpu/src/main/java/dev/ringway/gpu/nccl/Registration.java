package dev.ringway.gpu.nccl;

import dev.ringway.gpu.internal.Registrations;
import java.util.OptionalLong;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Memory that {@link Nccl} has registered with a group. Closing the group also ends the registration. */
public final class Registration implements AutoCloseable {
    private final Registrations.@Nullable Entry entry;
    private final boolean owned;

    /**
     * Makes a registration.
     *
     * @param entry null if the library has no use for it
     * @param owned whether closing this ends it
     */
    Registration(Registrations.@Nullable Entry entry, boolean owned) {
        this.entry = entry;
        this.owned = owned;
    }

    /** {@return the {@code ncclWindow_t}, for kernels that use NCCL's device API, unless NCCL has made no window} */
    public OptionalLong window() {
        return ofWindow(window -> window.handle);
    }

    /**
     * {@return the address at which this rank's kernels load and store a rank's part of the window, if they can}
     *
     * @param rank the part's owner
     */
    public OptionalLong addressAt(int rank) {
        return ofWindow(window -> window.addressAt(rank));
    }

    /** {@return the window's address for NVLink's multicast instructions, if the GPUs have them} */
    public OptionalLong multicastAddress() {
        return ofWindow(Registrations.Entry::multicastAddress);
    }

    private OptionalLong ofWindow(ToLongFunction<Registrations.Entry> query) {
        if (entry == null || entry.window == 0) {
            return OptionalLong.empty();
        }
        if (!entry.isOpen()) {
            throw new IllegalStateException("this registration has ended, or its group has");
        }
        long value = query.applyAsLong(entry);
        return value == 0 ? OptionalLong.empty() : OptionalLong.of(value);
    }

    /** Ends the registration, at a time when the group has no call in progress. Closing twice is harmless. */
    @Override
    public void close() {
        if (entry != null && owned) {
            entry.close();
        }
    }
}
