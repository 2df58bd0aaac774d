package dev.ringway.internal.bootstrap.rendezvous;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.Rendezvous;
import dev.ringway.internal.bootstrap.launcher.Placement;
import dev.ringway.internal.config.Settings;
import dev.ringway.internal.config.UserFolder;
import dev.ringway.internal.health.Failure;
import dev.ringway.internal.health.control.ControlMessage;
import dev.ringway.internal.health.control.ControlServer;
import dev.ringway.internal.health.control.JobIdentity;
import dev.ringway.internal.health.control.Member;
import dev.ringway.internal.health.control.MessageFraming;
import dev.ringway.internal.support.Addresses;
import dev.ringway.internal.support.Backoff;
import dev.ringway.internal.support.Clock;
import dev.ringway.internal.support.Deadline;
import dev.ringway.internal.support.Host;
import dev.ringway.internal.support.Log;
import dev.ringway.internal.support.TextFormat;
import dev.ringway.internal.support.net.BlockingConnection;
import dev.ringway.internal.support.net.Credentials;
import dev.ringway.internal.support.net.Handshake;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes one rank through the rendezvous, which gives it the list of its job's members. Owned by the joining thread. */
public final class RendezvousClient {
    private static final Duration MAX_FETCH = Duration.ofSeconds(10);

    /** How much longer than its time-out a rank waits for rank 0 to say who is missing. */
    private static final Duration ANSWER_GRACE = Duration.ofSeconds(3);

    /**
     * The outcome of a successful rendezvous.
     *
     * @param close closes the store, if this rank serves it
     */
    public record Result(long job, ControlServer server, List<Member> members, Runnable close) {}

    private final Placement placement;
    private final Settings settings;
    private final InvitationChannel channel;
    private final Host host;
    private final Deadline deadline;
    private final List<String> sharedSettings;
    private final Duration silence;
    private final JoinReporter reporter;
    private @Nullable ControlServer server;
    private @Nullable TokenDescriptor token;

    private RendezvousClient(
            Placement placement, Settings settings, List<String> sharedSettings, InvitationChannel channel) {
        this.placement = placement;
        this.settings = settings;
        this.channel = channel;
        this.host = Host.of(settings.variables());
        this.deadline = Deadline.after(settings.timeout());
        this.sharedSettings = sharedSettings;
        this.silence = Collections.min(List.of(settings.warnAfter(), JoinReporter.MAX_SILENCE));
        this.reporter = new JoinReporter(placement, silence);
    }

    /** Meets the other ranks, of which there is at least one. */
    public static Result meet(
            Placement placement, Settings settings, List<String> sharedSettings, @Nullable Rendezvous own) {
        RendezvousClient client = new RendezvousClient(
                placement, settings, sharedSettings, InvitationChannel.of(placement, settings, own));
        boolean met = false;
        try {
            Result result = placement.rank() == 0 ? client.serve() : client.join();
            met = true;
            return result;
        } catch (InterruptedException | IOException e) {
            throw client.explain(e);
        } finally {
            client.reporter.close();
            client.channel.endRendezvous();
            if (!met) {
                client.closeServer();
                client.channel.close();
            }
        }
    }

    private CollectiveException explain(Exception cause) {
        List<Integer> self = List.of(placement.rank());
        if (cause instanceof InterruptedException || Thread.currentThread().isInterrupted()) {
            Thread.currentThread().interrupt();
            return new CollectiveException(
                    Reason.ABORTED, self, "rank " + placement.rank() + " was interrupted while it joined", cause);
        }
        Reason reason = cause instanceof Handshake.Rejection ? Reason.MISMATCH : Reason.BACKEND;
        return new CollectiveException(
                reason,
                self,
                "rank " + placement.rank() + " cannot join through " + channel + ": " + cause.getMessage(),
                cause);
    }

    private Result serve() throws IOException, InterruptedException {
        reporter.setWaitingFor(channel.toString());
        if (channel.host()) {
            requireNoOtherRankZero();
        }
        boolean secretIsOwn = settings.variables().has("RINGWAY_TOKEN") || !channel.isPrivate();
        Credentials credentials = new Credentials(
                new SecureRandom().nextLong() | 1,
                secretIsOwn ? UserFolder.token(settings.variables()) : Credentials.newToken());
        ControlServer control = listen(credentials);
        InetAddress fixed = fixedAddress();
        RendezvousServer rendezvous = new RendezvousServer(
                control, registration(requireNonNullElse(fixed, InetAddress.getLoopbackAddress()), control.port()));
        String hint = placement.local()
                        && settings.variables().has("MASTER_ADDR")
                        && !settings.variables().has("LOCAL_WORLD_SIZE")
                ? " (it listens on loopback alone; if they are on other hosts, set MASTER_ADDR to this host's name)"
                : "";
        control.execute(() -> rendezvous.open(silence, missing -> reporter.report(missing + hint)));
        List<InetAddress> addresses = fixed != null
                ? List.of(fixed)
                : Addresses.ofThisHost().stream().limit(32).toList();
        channel.publish(new Invitation(
                        credentials.job(), secretIsOwn ? "" : credentials.token(), host.id(), addresses, control.port())
                .toBytes());
        reporter.setWaitingFor(null);
        try {
            return new Result(
                    credentials.job(),
                    control,
                    answerDeadline().await(rendezvous.outcome, () -> {}),
                    this::closeForGood);
        } catch (ExecutionException e) {
            throw Failure.of((CollectiveException) requireNonNull(e.getCause())).toException(null);
        } catch (TimeoutException e) {
            throw new IOException("the control thread does not respond", e);
        }
    }

    private Deadline answerDeadline() {
        return Deadline.after(deadline.left().plus(ANSWER_GRACE));
    }

    /** Is called if another process serves the store. If a second rank 0 waits there, registering with it reports the
     * conflict to both.
     */
    private void requireNoOtherRankZero() throws IOException {
        Optional<byte[]> published = channel.fetch(Duration.ofMillis(1));
        try {
            if (published.isPresent()) {
                register(Invitation.of(published.get()));
            }
        } catch (IOException stale) {
            Log.debug("replacing a stale invitation", stale);
        }
        closeServer();
    }

    private Result join() throws IOException, InterruptedException {
        String problem = "it has published no invitation";
        for (long start = Clock.nanoTime(); !deadline.hasPassed(); ) {
            reporter.setWaitingFor("rank 0 at " + channel + ": " + problem);
            try {
                Optional<byte[]> published =
                        channel.fetch(deadline.within(MAX_FETCH).left());
                if (published.isPresent()) {
                    return register(Invitation.of(published.get()));
                }
            } catch (IOException e) {
                if (e instanceof Handshake.Rejection rejection && rejection.kind() != Handshake.Rejection.Kind.JOB) {
                    throw e;
                }
                // Rank 0 may not be up, its name may not resolve yet, or the invitation is that of an earlier attempt.
                problem = e instanceof UnknownHostException
                        ? "the name is unknown: " + e.getMessage()
                        : String.valueOf(e.getMessage());
                closeServer();
            }

            Backoff.pauseBeforeRetry(Clock.nanoTime() - start);
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
        }
        throw new CollectiveException(
                Reason.TIMEOUT,
                List.of(0),
                "rank 0 did not join within "
                        + TextFormat.duration(settings.timeout().toNanos()) + ": rank " + placement.rank()
                        + " looked for it at " + channel + " (" + problem + ")",
                null);
    }

    private Result register(Invitation invitation) throws IOException {
        Credentials credentials = credentialsFor(invitation, settings);
        reporter.setWaitingFor("rank 0 to answer at " + invitation);
        try (BlockingConnection connection =
                call(invitation, channel.route(), host, credentials, deadline.within(settings.liveness()))) {
            ControlServer control = listen(credentials);
            connection.write(MessageFraming.of(
                    registration(requireNonNullElse(fixedAddress(), connection.localAddress()), control.port())));
            // Until rank 0 has acknowledged, an end of the connection may be only that of an earlier job.
            ControlMessage first = MessageFraming.read(connection, answerDeadline());
            ControlMessage answer = first instanceof ControlMessage.Heartbeat ? awaitAnswer(connection) : first;
            if (answer instanceof ControlMessage.Members members) {
                Log.debug("rank " + placement.rank() + " of " + placement.size() + ", placed by " + placement.evidence()
                        + ", is at "
                        + Addresses.text(members.members().get(placement.rank()).address()));
                return new Result(
                        invitation.job(),
                        control,
                        seenFromHere(members.members(), connection.remoteAddress()),
                        this::closeForGood);
            }
            if (answer instanceof ControlMessage.Refusal refusal && !refusal.again()) {
                throw refusal.failure().toException(null);
            }
            throw new IOException("it is still in an earlier join");
        }
    }

    private ControlMessage awaitAnswer(BlockingConnection connection) throws IOException {
        reporter.setWaitingFor(null);
        try {
            while (true) {
                switch (MessageFraming.read(connection, answerDeadline())) {
                    case ControlMessage.Waiting waiting -> reporter.report(waiting.text());
                    case ControlMessage.Report warning -> Log.warn(warning.text());
                    case ControlMessage answer -> {
                        return answer;
                    }
                }
            }
        } catch (EOFException | SocketException e) {
            if (Thread.currentThread().isInterrupted()) {
                throw e;
            }
            throw new CollectiveException(
                    Reason.PEER_LOST, List.of(0), "rank 0 died or gave up while the job was starting", e);
        }
    }

    public static Credentials credentialsFor(Invitation invitation, Settings settings) {
        return new Credentials(
                invitation.job(),
                invitation.token().isEmpty() ? UserFolder.token(settings.variables()) : invitation.token());
    }

    /** Connects to rank 0: by the route to the store if that leads to it, and else at the addresses that it lists. */
    public static BlockingConnection call(
            Invitation invitation, @Nullable InetAddress route, Host host, Credentials credentials, Deadline deadline)
            throws IOException {
        boolean sameHost = invitation.hostId().equals(host.id());
        Set<InetAddress> candidates = new LinkedHashSet<>();
        if (invitation.addresses().size() != 1
                || !invitation.addresses().getFirst().isLoopbackAddress()) {
            candidates.addAll(Stream.ofNullable(route != null || !sameHost ? route : InetAddress.getLoopbackAddress())
                    .toList());
        }
        // A bridge address that every host has would lead back to this one.
        List<InetAddress> own = sameHost ? List.of() : Addresses.ofThisHost();
        invitation.addresses().stream()
                .filter(address -> !own.contains(address))
                .forEach(candidates::add);
        BlockingConnection connection = BlockingConnection.dial(List.copyOf(candidates), invitation.port(), deadline);
        try {
            Handshake.run(connection, credentials, deadline);
            return connection;
        } catch (IOException e) {
            connection.close();
            throw e;
        }
    }

    /**
     * Replaces loopback addresses, which ranks on rank 0's host may have given, by the address at which rank 0 was
     * reached.
     */
    private static List<Member> seenFromHere(List<Member> members, InetAddress rankZero) {
        return members.stream()
                .map(member -> member.address().getAddress().isLoopbackAddress() ? member.at(rankZero) : member)
                .toList();
    }

    /** Returns the one address to listen on, or null to listen on all. */
    private @Nullable InetAddress fixedAddress() {
        return placement.local() ? InetAddress.getLoopbackAddress() : settings.address();
    }

    private ControlServer listen(Credentials credentials) throws IOException {
        server = new ControlServer(fixedAddress(), credentials, settings.liveness());
        token = channel.isPrivate()
                ? new TokenDescriptor(settings.shmFolder(), server.port(), credentials.token())
                : null;
        return server;
    }

    private ControlMessage.Register registration(InetAddress address, int port) {
        return new ControlMessage.Register(
                placement.rank(),
                placement.size(),
                Member.of(new InetSocketAddress(address, port), host),
                JobIdentity.ofThisProcess(
                        settings.variables(),
                        placement.meetingPoint() instanceof Placement.Nowhere || channel.isPrivate()
                                ? "private"
                                : placement.job()),
                sharedSettings,
                deadline.left().toMillis());
    }

    private void closeForGood() {
        closeToken();
        channel.close();
    }

    private void closeToken() {
        if (token != null) {
            token.close();
            token = null;
        }
    }

    private void closeServer() {
        closeToken();
        if (server != null) {
            server.close();
            server = null;
        }
    }
}
