package dev.ringway.internal.bootstrap.rendezvous;

import static java.util.Objects.requireNonNullElse;

import dev.ringway.internal.bootstrap.launcher.Placement;
import dev.ringway.internal.bootstrap.store.StoreClient;
import dev.ringway.internal.bootstrap.store.StoreServer;
import dev.ringway.internal.config.Settings;
import dev.ringway.internal.config.UserFolder;
import dev.ringway.internal.support.Addresses;
import dev.ringway.internal.support.Deadline;
import dev.ringway.internal.support.net.Credentials;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Carries the invitation through the store at {@code MASTER_ADDR}. Rank 0 serves it for as long as it is in the job,
 * unless a launcher does. If several hosts are listed, each fetch tries the next.
 */
public final class StoreChannel implements InvitationChannel {
    private static final String KEY = "/ringway/invitation";
    private static final Duration CONNECTING = Duration.ofSeconds(30);

    /** How long one of several hosts is waited for, and the least that a connection gets. */
    private static final Duration TURN = Duration.ofSeconds(1);

    private final List<InetSocketAddress> listed;
    private final List<InetSocketAddress> addresses = new ArrayList<>();
    private final boolean agent;
    private final boolean local;
    private final Settings settings;
    private int turn;
    private boolean hasFetched;
    private @Nullable StoreServer server;
    private @Nullable StoreClient client;
    private @Nullable InetAddress route;

    /**
     * Makes a channel.
     *
     * @param local whether all ranks are known to be on this host, so that the store listens on loopback alone
     */
    public StoreChannel(Placement.Store store, boolean local, Settings settings) {
        this.listed = store.addresses();
        this.agent = store.agent();
        this.local = local;
        this.settings = settings;
        listed.forEach(address -> addresses.add(local && !agent ? onLoopback(address) : address));
    }

    /** Makes a channel for a process that does not know whether the job's store listens on loopback alone. */
    public static StoreChannel ofVisitor(Placement.Store store, Settings settings) {
        StoreChannel channel = new StoreChannel(store, false, settings);
        InetSocketAddress own = store.agent() ? null : channel.listedForThisHost();
        if (own != null && !channel.addresses.contains(onLoopback(own))) {
            channel.addresses.addFirst(onLoopback(own));
        }
        return channel;
    }

    private static InetSocketAddress onLoopback(InetSocketAddress address) {
        return Addresses.namesLoopback(address.getHostString())
                ? address
                : InetSocketAddress.createUnresolved("127.0.0.1", address.getPort());
    }

    private @Nullable InetSocketAddress listedForThisHost() {
        return listed.stream()
                .filter(address -> Addresses.isThisHost(address.getHostString()))
                .findFirst()
                .orElse(null);
    }

    @Override
    public boolean host() throws IOException {
        if (agent) {
            return false;
        }
        // Rank 0 need not be able to resolve the name by which the others know its host.
        InetSocketAddress own =
                listed.size() == 1 ? listed.getFirst() : requireNonNullElse(listedForThisHost(), listed.getFirst());
        turn = listed.indexOf(own);
        try {
            serve(own, local);
            return false;
        } catch (BindException taken) {
            try {
                // A JVM's first TLS handshake can take many seconds on a host that is busy starting the other ranks.
                connect(settings.tls() == null ? Duration.ofSeconds(5) : CONNECTING);
                return true;
            } catch (IOException e) {
                throw new IOException(
                        "port " + own.getPort() + " is taken, and not by this job's store (" + e.getMessage()
                                + "); choose another MASTER_PORT",
                        e);
            }
        }
    }

    @Override
    public boolean takeOver(boolean loopbackOnly) throws IOException {
        if (agent || server != null) {
            return false;
        }
        InetSocketAddress own = loopbackOnly ? listed.getFirst() : listedForThisHost();
        try {
            if (own != null) {
                serve(own, loopbackOnly);
            }
            return own != null;
        } catch (BindException taken) {
            return false;
        }
    }

    private void serve(InetSocketAddress own, boolean loopbackOnly) throws IOException {
        server = new StoreServer(
                loopbackOnly ? InetAddress.getByName(onLoopback(own).getHostString()) : null,
                own.getPort(),
                credentials(),
                settings.openStore());
    }

    @Override
    public void publish(byte[] invitation) throws IOException {
        connect(CONNECTING).set(KEY, invitation);
    }

    @Override
    public Optional<byte[]> fetch(Duration limit) throws IOException {
        boolean takesTurns = addresses.size() > 1 && server == null;
        Duration wait = takesTurns ? Collections.min(List.of(limit, TURN)) : limit;
        if (takesTurns && hasFetched) {
            disconnect();
            turn++;
        }
        hasFetched = true;
        try {
            return connect(Collections.max(List.of(wait, TURN))).await(KEY, wait);
        } catch (IOException e) {
            disconnect();
            throw e;
        }
    }

    private StoreClient connect(Duration limit) throws IOException {
        if (client == null) {
            client = StoreClient.connect(
                    server != null ? ownAddress(server) : addresses.get(turn % addresses.size()),
                    agent || settings.openStore() ? null : credentials(),
                    Deadline.after(limit));
            route = client.address();
        }
        return client;
    }

    private Credentials credentials() {
        return settings.credentials(Credentials.ANY_JOB, UserFolder.token(settings.variables()));
    }

    private static InetSocketAddress ownAddress(StoreServer own) {
        InetAddress bound = own.address().getAddress();
        return new InetSocketAddress(
                (bound.isAnyLocalAddress() ? InetAddress.getLoopbackAddress() : bound).getHostAddress(),
                own.address().getPort());
    }

    @Override
    public boolean isPrivate() {
        // The agent's store speaks no TLS, and a token that went through it would undo that of the ranks.
        return agent && settings.tls() == null;
    }

    @Override
    public boolean keepsInvitation() {
        return true;
    }

    @Override
    public @Nullable InetAddress route() {
        return route;
    }

    @Override
    public void disconnect() {
        if (client != null) {
            client.close();
            client = null;
        }
    }

    @Override
    public void close() {
        if (server != null) {
            server.close();
            server = null;
        }
    }

    @Override
    public String toString() {
        return "the store at " + addresses.stream().map(Addresses::text).collect(Collectors.joining(" or "));
    }
}
