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
 * Carries the {@link Invitation} from rank 0 to the other ranks, and from a member to late ranks. Owned by the joining
 * thread, and then by the job's {@link MeetingKeeper}.
 */
public interface InvitationChannel extends Rendezvous, AutoCloseable {
    static InvitationChannel of(Placement placement, Settings settings, @Nullable Rendezvous own) {
        return switch (placement.meetingPoint()) {
            case Placement.Store store
            when store.fallback() != null ->
                new GuessedStoreChannel(
                        new StoreChannel(store, false, settings),
                        new UserFolderChannel(
                                new UserFolder(settings.variables()),
                                requireNonNull(store.fallback()).job()));
            case Placement.Store store when placement.isLate() -> StoreChannel.ofVisitor(store, settings);
            case Placement.Store store -> new StoreChannel(store, placement.local(), settings);
            case Placement.UserFile file -> new UserFolderChannel(new UserFolder(settings.variables()), file.job());
            case Placement.Nowhere _ -> new ProgramChannel(requireNonNull(own), settings.tls() != null);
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

    /**
     * Serves the channel from this process if nobody does and it belongs on this host. Returns whether it has just
     * begun to.
     */
    default boolean takeOver(boolean loopbackOnly) throws IOException {
        return false;
    }

    /** Returns whether any member may publish, at any time. */
    default boolean canPublishAgain() {
        return true;
    }

    /** Returns whether an invitation stays there after {@link #endRendezvous}. */
    default boolean keepsInvitation() {
        return false;
    }

    /** Closes a connection that the next use would open again. */
    default void disconnect() {}

    /** Frees the resources that are needed only while ranks may join. */
    default void endRendezvous() {
        disconnect();
    }

    @Override
    default void close() {}
}
