package dev.ringway.internal.bootstrap.rendezvous;

import static java.util.Objects.requireNonNull;

import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.bootstrap.launcher.Placement;
import dev.ringway.internal.config.Settings;
import dev.ringway.internal.config.UserFolder;
import dev.ringway.internal.health.Failure;
import dev.ringway.internal.health.control.ControlMessage;
import dev.ringway.internal.health.control.JobIdentity;
import dev.ringway.internal.health.control.JoinTerms;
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
import java.net.SocketException;
import java.net.UnknownHostException;
import java.time.Duration;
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

    /** The outcome of a successful rendezvous. */
    public record Result(RankServer server, List<Member> members) {}

    private final Placement placement;
    private final Settings settings;
    private final InvitationChannel channel;
    private final Host host;
    private final Deadline deadline;
    private final JoinTerms terms;
    private final JoinReporter reporter;
    private @Nullable RankServer server;

    private RendezvousClient(Placement placement, Settings settings, JoinTerms terms, InvitationChannel channel) {
        this.placement = placement;
        this.settings = settings;
        this.channel = channel;
        this.host = Host.of(settings.variables());
        this.deadline = Deadline.after(settings.timeout());
        this.terms = terms;
        String advice = placement.meetingPoint() instanceof Placement.Nowhere
                ? ""
                : ". It takes itself for one of " + placement.size() + " ranks by " + placement.evidence() + "; "
                        + Placement.HOW_TO_RUN_ALONE;
        this.reporter = new JoinReporter("rank " + placement.rank(), advice, settings);
    }

    /** Meets the other ranks, of which there is at least one. If that fails, the channel is closed. */
    public static Result meet(Placement placement, Settings settings, JoinTerms terms, InvitationChannel channel) {
        RendezvousClient client = new RendezvousClient(placement, settings, terms, channel);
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
        RankServer own = RankServer.ofNewJob(settings, placement.local(), channel.isPrivate());
        server = own;
        RendezvousServer rendezvous =
                new RendezvousServer(own.control, registration(own, InetAddress.getLoopbackAddress()));
        String hint = placement.local()
                        && settings.variables().has("MASTER_ADDR")
                        && !settings.variables().has("LOCAL_WORLD_SIZE")
                ? " (it listens on loopback alone; if they are on other hosts, set MASTER_ADDR to this host's name)"
                : "";
        own.control.execute(() -> rendezvous.open(reporter.silence, missing -> reporter.report(missing + hint)));
        channel.publish(own.invitation().toBytes());
        reporter.setWaitingFor(null);
        try {
            return new Result(own, answerDeadline().await(rendezvous.outcome, () -> {}));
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
            RankServer own = new RankServer(settings, credentials, placement.local(), channel.isPrivate());
            server = own;
            connection.write(MessageFraming.of(registration(own, connection.localAddress())));
            // Until rank 0 has acknowledged, an end of the connection may be only that of an earlier job.
            ControlMessage first = MessageFraming.read(connection, answerDeadline());
            ControlMessage answer = first instanceof ControlMessage.Heartbeat ? awaitAnswer(connection) : first;
            if (answer instanceof ControlMessage.Members members) {
                Log.debug("rank " + placement.rank() + " of " + placement.size() + ", placed by " + placement.evidence()
                        + ", is at "
                        + Addresses.text(members.members().get(placement.rank()).address()));
                // Ranks on rank 0's host may have given loopback addresses.
                return new Result(
                        own,
                        members.members().stream()
                                .map(member -> member.seenVia(connection.remoteAddress()))
                                .toList());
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
        return settings.credentials(
                invitation.job(),
                invitation.token().isEmpty() ? UserFolder.token(settings.variables()) : invitation.token());
    }

    /** Connects to rank 0: by the route to the store if that leads to it, and else at the addresses that it lists. */
    public static BlockingConnection call(
            Invitation invitation, @Nullable InetAddress route, Host host, Credentials credentials, Deadline deadline)
            throws IOException {
        boolean sameHost = invitation.hostId().equals(host.id());
        Set<InetAddress> candidates = new LinkedHashSet<>();
        if (!invitation.isLocal()) {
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

    private ControlMessage.Register registration(RankServer own, InetAddress route) {
        return new ControlMessage.Register(
                placement.rank(),
                placement.size(),
                own.member(placement.rank(), route),
                JobIdentity.ofThisProcess(
                        settings.variables(),
                        placement.meetingPoint() instanceof Placement.Nowhere || channel.isPrivate()
                                ? "private"
                                : placement.job()),
                terms,
                deadline.left().toMillis());
    }

    private void closeServer() {
        if (server != null) {
            server.close();
            server = null;
        }
    }
}
