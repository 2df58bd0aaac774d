package dev.ringway.internal.rendezvous;

import static java.util.Objects.requireNonNull;

import dev.ringway.Rendezvous;
import dev.ringway.internal.launch.Home;
import dev.ringway.internal.launch.Placement;
import dev.ringway.internal.launch.Settings;
import java.io.IOException;
import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

/** What carries the invitation. Owned by the joining thread, and then by whoever closes the job. */
interface Channel extends Rendezvous, AutoCloseable {
    static Channel of(Placement placement, Settings settings, @Nullable Rendezvous own) {
        return switch (placement.venue()) {
            case Placement.Store store -> new StoreChannel(store, placement.local(), settings);
            case Placement.HomeFile file -> new HomeChannel(new Home(settings.variables()), file.job());
            case Placement.Nowhere _ -> new OwnChannel(requireNonNull(own));
        };
    }

    /** Returns whether it carries a fresh token, as only the job's ranks can read it and they may share no other. */
    default boolean isPrivate() {
        return false;
    }

    /** Returns the address at which rank 0's host was last reached, if this channel knows. */
    default @Nullable InetAddress route() {
        return null;
    }

    /** Prepares rank 0 to publish, and returns whether an invitation may be there that is still in use. */
    default boolean host() throws IOException {
        return false;
    }

    /** Frees what only the meeting needed. */
    default void adjourn() {}

    @Override
    default void close() {}
}
