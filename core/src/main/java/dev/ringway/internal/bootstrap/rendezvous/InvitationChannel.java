package dev.ringway.internal.bootstrap.rendezvous;

import static java.util.Objects.requireNonNull;

import dev.ringway.Rendezvous;
import dev.ringway.internal.bootstrap.launcher.Placement;
import dev.ringway.internal.config.Settings;
import dev.ringway.internal.config.UserFolder;
import java.io.IOException;
import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

/**
 * Carries the {@link Invitation} from rank 0 to the other ranks. Owned by the joining thread, and then by the thread
 * that closes the job.
 */
public interface InvitationChannel extends Rendezvous, AutoCloseable {
    static InvitationChannel of(Placement placement, Settings settings, @Nullable Rendezvous own) {
        return switch (placement.meetingPoint()) {
            case Placement.Store store
            when store.guessed() ->
                new GuessedStoreChannel(
                        new StoreChannel(store, false, settings),
                        new UserFolderChannel(new UserFolder(settings.variables()), placement.job()));
            case Placement.Store store -> new StoreChannel(store, placement.local(), settings);
            case Placement.UserFile _ -> new UserFolderChannel(new UserFolder(settings.variables()), placement.job());
            case Placement.Nowhere _ -> new ProgramChannel(requireNonNull(own));
        };
    }

    /** Returns whether only the job's ranks can read this channel, so that it may carry a new token for the job. */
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

    /** Frees the resources that are needed only until all ranks have joined. */
    default void endRendezvous() {}

    @Override
    default void close() {}
}
