package dev.ringway.internal.rendezvous;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.Rendezvous;
import dev.ringway.internal.control.Frames;
import dev.ringway.internal.control.Member;
import dev.ringway.internal.control.Message;
import dev.ringway.internal.control.Switchboard;
import dev.ringway.internal.launch.Home;
import dev.ringway.internal.launch.Host;
import dev.ringway.internal.launch.Placement;
import dev.ringway.internal.launch.Settings;
import dev.ringway.internal.net.Addresses;
import dev.ringway.internal.net.BlockingConnection;
import dev.ringway.internal.net.Credentials;
import dev.ringway.internal.net.Deadline;
import dev.ringway.internal.net.Handshake;
import dev.ringway.internal.text.Log;
import dev.ringway.internal.text.Words;
import dev.ringway.internal.watch.Failure;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes one rank from its placement to the roster of its job. Owned by the joining thread. */
public final class Meeting {
    private static final Duration LONGEST_FETCH = Duration.ofSeconds(10);

    /** How much longer than its time-out a rank waits for rank 0 to say who is missing. */
    private static final Duration VERDICT = Duration.ofSeconds(3);

    /**
     * A job that has met.
     *
     * @param venue closes the store, if this rank serves it
     */
    public record Result(long job, Switchboard switchboard, List<Member> roster, Runnable venue) {}

    private final Placement placement;
    private final Settings settings;
    private final Channel channel;
    private final Host host;
    private final Deadline deadline;
    private @Nullable Switchboard switchboard;

    private Meeting(Placement placement, Settings settings, Channel channel) {
        this.placement = placement;
        this.settings = settings;
        this.channel = channel;
        this.host = Host.of(settings.variables());
        this.deadline = Deadline.after(settings.timeout());
    }

    /** Meets the other ranks, of which there is at least one. */
    public static Result hold(Placement placement, Settings settings, @Nullable Rendezvous own) {
        Meeting meeting = new Meeting(placement, settings, Channel.of(placement, settings, own));
        boolean met = false;
        try {
            Result result = placement.rank() == 0 ? meeting.convene() : meeting.attend();
            met = true;
            return result;
        } catch (InterruptedException | IOException e) {
            throw meeting.explain(e);
        } finally {
            meeting.channel.adjourn();
            if (!met) {
                meeting.closeSwitchboard();
                meeting.channel.close();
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

    private Result convene() throws IOException, InterruptedException {
        if (channel.host()) {
            requireNoRival();
        }
        boolean secretIsOwn = settings.variables().has("RINGWAY_TOKEN") || !channel.isPrivate();
        Credentials credentials = new Credentials(
                new SecureRandom().nextLong() | 1,
                secretIsOwn ? Home.token(settings.variables()) : Credentials.newToken());
        Switchboard board = listen(credentials);
        InetAddress fixed = fixedAddress();
        Registrar registrar = new Registrar(
                board.reactor(), enrolment(requireNonNullElse(fixed, InetAddress.getLoopbackAddress()), board.port()));
        board.reactor().execute(() -> registrar.open(board, settings.warnAfter()));
        List<InetAddress> addresses = fixed != null
                ? List.of(fixed)
                : Addresses.ofThisHost().stream().limit(32).toList();
        channel.publish(new Invitation(
                        credentials.job(), secretIsOwn ? "" : credentials.token(), host.id(), addresses, board.port())
                .toBytes());
        try {
            return new Result(
                    credentials.job(),
                    board,
                    registrar.outcome.get(deadline.left().plus(VERDICT).toNanos(), TimeUnit.NANOSECONDS),
                    channel::close);
        } catch (ExecutionException e) {
            throw Failure.of((CollectiveException) requireNonNull(e.getCause())).toException(null);
        } catch (TimeoutException e) {
            throw new IOException("the control thread does not respond", e);
        }
    }

    /** Someone else serves the store. If another rank 0 waits there, enrolling with it tells both of the clash. */
    private void requireNoRival() throws IOException {
        Optional<byte[]> published = channel.fetch(Duration.ofMillis(1));
        try {
            if (published.isPresent()) {
                enrol(Invitation.of(published.get()));
            }
        } catch (IOException stale) {
            Log.debug("replacing a stale invitation", stale);
        }
        closeSwitchboard();
    }

    private Result attend() throws IOException, InterruptedException {
        Deadline warning = Deadline.after(settings.warnAfter());
        String trouble = "it has published no invitation";
        boolean warned = false;
        for (long pauseMillis = 2; !deadline.hasPassed(); pauseMillis = Math.min(2 * pauseMillis, 100)) {
            try {
                Optional<byte[]> published =
                        channel.fetch(deadline.within(LONGEST_FETCH).left());
                if (published.isPresent()) {
                    return enrol(Invitation.of(published.get()));
                }
            } catch (IOException e) {
                if (e instanceof Handshake.Rejection rejection && rejection.kind() != Handshake.Rejection.Kind.JOB) {
                    throw e;
                }
                // Rank 0 may not be up, its name may not resolve yet, or the invitation is that of an earlier attempt.
                trouble = e instanceof UnknownHostException
                        ? "the name is unknown: " + e.getMessage()
                        : String.valueOf(e.getMessage());
                closeSwitchboard();
            }
            if (warning.hasPassed() && !warned) {
                warned = true;
                Log.warn("rank " + placement.rank() + " still waits for rank 0 at " + channel + ": " + trouble);
            }
            Thread.sleep(pauseMillis);
        }
        throw new CollectiveException(
                Reason.TIMEOUT,
                List.of(0),
                "rank 0 did not join within "
                        + Words.duration(settings.timeout().toNanos()) + ": rank " + placement.rank()
                        + " looked for it at " + channel + " (" + trouble + ")",
                null);
    }

    private Result enrol(Invitation invitation) throws IOException {
        Credentials credentials = credentialsFor(invitation, settings);
        try (BlockingConnection connection =
                call(invitation, channel.route(), host, credentials, deadline.within(settings.liveness()))) {
            Switchboard board = listen(credentials);
            connection.write(
                    Frames.of(enrolment(requireNonNullElse(fixedAddress(), connection.localAddress()), board.port())));
            // Until rank 0 has acknowledged, an end of the connection may be only that of an earlier job.
            Message first =
                    Frames.read(connection, Deadline.after(deadline.left().plus(VERDICT)));
            Message answer = first instanceof Message.Heartbeat ? awaitAnswer(connection) : first;
            if (answer instanceof Message.Roster roster) {
                Log.debug("rank " + placement.rank() + " of " + placement.size() + ", placed by " + placement.launcher()
                        + ", is at "
                        + Addresses.text(roster.members().get(placement.rank()).address()));
                return new Result(
                        invitation.job(),
                        board,
                        seenFromHere(roster.members(), connection.remoteAddress()),
                        channel::close);
            }
            if (answer instanceof Message.Refusal refusal && !refusal.again()) {
                throw refusal.failure().toException(null);
            }
            throw new IOException("it is still in an earlier join");
        }
    }

    private Message awaitAnswer(BlockingConnection connection) throws IOException {
        try {
            return Frames.read(connection, Deadline.after(deadline.left().plus(VERDICT)));
        } catch (EOFException | SocketException e) {
            if (Thread.currentThread().isInterrupted()) {
                throw e;
            }
            throw new CollectiveException(
                    Reason.PEER_LOST, List.of(0), "rank 0 died or gave up while the job was starting", e);
        }
    }

    static Credentials credentialsFor(Invitation invitation, Settings settings) {
        return new Credentials(
                invitation.job(), invitation.token().isEmpty() ? Home.token(settings.variables()) : invitation.token());
    }

    /** Connects to rank 0: by the route to the store if that leads to it, and else at the addresses that it lists. */
    static BlockingConnection call(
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

    /** Ranks on rank 0's host may know themselves only by loopback. They are wherever rank 0 was found. */
    private static List<Member> seenFromHere(List<Member> roster, InetAddress rankZero) {
        return roster.stream()
                .map(member -> member.address().getAddress().isLoopbackAddress() ? member.at(rankZero) : member)
                .toList();
    }

    /** Returns the one address to listen on, or null to listen on all. */
    private @Nullable InetAddress fixedAddress() {
        return placement.local() ? InetAddress.getLoopbackAddress() : settings.address();
    }

    private Switchboard listen(Credentials credentials) throws IOException {
        switchboard = new Switchboard(fixedAddress(), credentials, settings.liveness());
        return switchboard;
    }

    private Message.Enrol enrolment(InetAddress address, int port) {
        return new Message.Enrol(
                placement.rank(),
                placement.size(),
                Member.of(new InetSocketAddress(address, port), host),
                settings.shared(),
                deadline.left().toMillis());
    }

    private void closeSwitchboard() {
        if (switchboard != null) {
            switchboard.close();
            switchboard = null;
        }
    }
}
