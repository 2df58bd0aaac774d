package dev.ringway.internal.bootstrap.rendezvous;

import static java.util.Objects.requireNonNullElse;

import dev.ringway.internal.config.Settings;
import dev.ringway.internal.config.UserFolder;
import dev.ringway.internal.health.control.ControlMessage;
import dev.ringway.internal.health.control.ControlServer;
import dev.ringway.internal.health.control.Member;
import dev.ringway.internal.health.control.MemberTable;
import dev.ringway.internal.support.Addresses;
import dev.ringway.internal.support.Host;
import dev.ringway.internal.support.net.Credentials;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where one rank listens, and what it tells others so that they can reach it. Any thread may use it. */
public final class RankServer {
    public final ControlServer control;
    final boolean local;
    private final Credentials credentials;
    private final @Nullable InetAddress address;
    private final Host host;
    private final boolean sendsToken;
    private final @Nullable TokenDescriptor token;

    /**
     * Starts to listen.
     *
     * @param local whether all ranks are on this host, so that loopback will do
     * @param privateChannel whether the job's invitations may hold its token, which is then known to nothing else
     */
    public RankServer(Settings settings, Credentials credentials, boolean local, boolean privateChannel)
            throws IOException {
        this.local = local;
        this.credentials = credentials;
        this.address = local ? InetAddress.getLoopbackAddress() : settings.address();
        this.host = Host.of(settings.variables());
        this.sendsToken = sendsToken(settings, privateChannel);
        this.control = new ControlServer(address, credentials, settings.liveness());
        this.token =
                privateChannel ? new TokenDescriptor(settings.shmFolder(), control.port(), credentials.token()) : null;
    }

    /** Starts to listen as rank 0 of a job, which gets a number of its own. */
    public static RankServer ofNewJob(Settings settings, boolean local, boolean privateChannel) throws IOException {
        String token =
                sendsToken(settings, privateChannel) ? Credentials.newToken() : UserFolder.token(settings.variables());
        return new RankServer(
                settings, settings.credentials(new SecureRandom().nextLong() | 1, token), local, privateChannel);
    }

    private static boolean sendsToken(Settings settings, boolean privateChannel) {
        return privateChannel && !settings.variables().has("RINGWAY_TOKEN");
    }

    public long job() {
        return credentials.job();
    }

    /**
     * Describes this rank as a new incarnation.
     *
     * @param route its address, unless it listens on one alone
     */
    public Member member(int firstRank, InetAddress route) {
        return Member.of(new InetSocketAddress(requireNonNullElse(address, route), control.port()), firstRank, host);
    }

    public Invitation invitation() throws IOException {
        List<InetAddress> addresses = address != null
                ? List.of(address)
                : Addresses.ofThisHost().stream().limit(32).toList();
        return new Invitation(job(), sendsToken ? credentials.token() : "", host.id(), addresses, control.port());
    }

    /** Tells the ranks of another join that reach this one that its job is running. Rank 0 does so already. */
    public void refuseFounders(MemberTable table) {
        if (table.own().firstRank() != 0 || table.founders() == 1) {
            control.execute(() -> control.serve(
                    ControlMessage.Register.class,
                    (connection, joining) ->
                            RendezvousServer.refuseAsRunning(connection, joining, table.own(), table.all())));
        }
    }

    /** Stops showing the token to {@code ringway status}. */
    void closeToken() {
        if (token != null) {
            token.close();
        }
    }

    void close() {
        closeToken();
        control.close();
    }
}
