package dev.ringway.internal.bootstrap.rendezvous;

import dev.ringway.internal.bootstrap.launcher.Placement;
import dev.ringway.internal.bootstrap.store.StoreClient;
import dev.ringway.internal.bootstrap.store.StoreServer;
import dev.ringway.internal.config.Settings;
import dev.ringway.internal.config.UserFolder;
import dev.ringway.internal.support.Addresses;
import dev.ringway.internal.support.Deadline;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Carries the invitation through the store at {@code MASTER_ADDR}. Rank 0 serves it for as long as the job lasts,
 * unless a launcher does.
 */
public final class StoreChannel implements InvitationChannel {
    private static final String KEY = "/ringway/invitation";
    private static final Duration CONNECTING = Duration.ofSeconds(30);

    private final InetSocketAddress address;
    private final boolean agent;
    private final boolean local;
    private final Settings settings;
    private @Nullable StoreServer server;
    private @Nullable StoreClient client;
    private @Nullable InetAddress route;

    public StoreChannel(Placement.Store store, boolean local, Settings settings) {
        boolean keepsName = store.agent()
                || !local
                || Addresses.namesLoopback(store.address().getHostString());
        this.address = keepsName
                ? store.address()
                : InetSocketAddress.createUnresolved(
                        "127.0.0.1", store.address().getPort());
        this.agent = store.agent();
        this.local = local;
        this.settings = settings;
    }

    @Override
    public boolean host() throws IOException {
        if (agent) {
            return false;
        }
        try {
            server = new StoreServer(
                    local ? InetAddress.getByName(address.getHostString()) : null,
                    address.getPort(),
                    UserFolder.token(settings.variables()),
                    settings.openStore());
            return false;
        } catch (BindException taken) {
            try {
                connect(address, Duration.ofSeconds(5));
                return true;
            } catch (IOException e) {
                throw new IOException(
                        "port " + address.getPort() + " is taken, and not by this job's store (" + e.getMessage()
                                + "); choose another MASTER_PORT",
                        e);
            }
        }
    }

    @Override
    public void publish(byte[] invitation) throws IOException {
        // Rank 0 need not be able to resolve or reach the name by which the others know its host.
        boolean ownWildcard = server != null && !local;
        connect(
                        ownWildcard
                                ? new InetSocketAddress(InetAddress.getLoopbackAddress(), address.getPort())
                                : address,
                        CONNECTING)
                .set(KEY, invitation);
    }

    @Override
    public Optional<byte[]> fetch(Duration limit) throws IOException {
        try {
            return connect(address, limit).await(KEY, limit);
        } catch (IOException e) {
            endRendezvous();
            throw e;
        }
    }

    private StoreClient connect(InetSocketAddress at, Duration limit) throws IOException {
        if (client == null) {
            client = StoreClient.connect(
                    at,
                    agent || settings.openStore() ? null : UserFolder.token(settings.variables()),
                    Deadline.after(limit));
            route = client.address();
        }
        return client;
    }

    @Override
    public boolean isPrivate() {
        return agent;
    }

    @Override
    public @Nullable InetAddress route() {
        return route;
    }

    @Override
    public void endRendezvous() {
        if (client != null) {
            client.close();
            client = null;
        }
    }

    @Override
    public void close() {
        if (server != null) {
            server.close();
        }
    }

    @Override
    public String toString() {
        return "the store at " + Addresses.text(address);
    }
}
