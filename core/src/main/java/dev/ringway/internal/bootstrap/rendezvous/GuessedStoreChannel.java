package dev.ringway.internal.bootstrap.rendezvous;

import dev.ringway.internal.support.Log;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Carries the invitation through both a store whose address is only a guess and a file, which serves if the hosts share
 * a home folder.
 */
final class GuessedStoreChannel implements InvitationChannel {
    private final StoreChannel store;
    private final UserFolderChannel file;
    private boolean triedFileLast;

    GuessedStoreChannel(StoreChannel store, UserFolderChannel file) {
        this.store = store;
        this.file = file;
    }

    @Override
    public boolean host() throws IOException {
        return store.host();
    }

    @Override
    public void publish(byte[] invitation) throws IOException {
        try {
            file.publish(invitation);
        } catch (IOException readOnly) {
            Log.debug("the invitation is only in the store", readOnly);
        }
        store.publish(invitation);
    }

    /** Looks at the two in turns, as the file may be that of an earlier attempt. */
    @Override
    public Optional<byte[]> fetch(Duration limit) throws IOException {
        triedFileLast = !triedFileLast;
        return triedFileLast ? file.fetch(limit) : store.fetch(limit);
    }

    @Override
    public @Nullable InetAddress route() {
        return store.route();
    }

    @Override
    public boolean takeOver(boolean loopbackOnly) throws IOException {
        return store.takeOver(loopbackOnly);
    }

    @Override
    public void disconnect() {
        store.disconnect();
    }

    @Override
    public void endRendezvous() {
        store.endRendezvous();
        file.endRendezvous();
    }

    @Override
    public void close() {
        store.close();
    }

    @Override
    public String toString() {
        return store + " or " + file;
    }
}
