package dev.ringway.internal.bootstrap;

import static java.util.Objects.requireNonNull;

import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.Group;
import dev.ringway.internal.bootstrap.rendezvous.Invitation;
import dev.ringway.internal.bootstrap.rendezvous.InvitationChannel;
import dev.ringway.internal.bootstrap.rendezvous.JoinReporter;
import dev.ringway.internal.bootstrap.rendezvous.MeetingKeeper;
import dev.ringway.internal.bootstrap.rendezvous.RankServer;
import dev.ringway.internal.bootstrap.rendezvous.RendezvousClient;
import dev.ringway.internal.config.Settings;
import dev.ringway.internal.group.Job;
import dev.ringway.internal.health.control.ControlMessage;
import dev.ringway.internal.health.control.Member;
import dev.ringway.internal.health.control.MemberTable;
import dev.ringway.internal.membership.Applicant;
import dev.ringway.internal.support.Backoff;
import dev.ringway.internal.support.Clock;
import dev.ringway.internal.support.Deadline;
import dev.ringway.internal.support.Host;
import dev.ringway.internal.support.TextFormat;
import dev.ringway.internal.support.net.BlockingConnection;
import dev.ringway.internal.support.net.Credentials;
import dev.ringway.internal.support.net.Handshake;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;

/**
 * Takes a late rank into a running job. It fetches the job's invitation, applies to the member that this names, and
 * waits for a {@code grow}. If that member goes away, it starts again as a new incarnation. Owned by the joining
 * thread.
 */
final class LateJoin {
    /** A store or a member that takes longer to answer may be stopped, and another may have replaced it. */
    private static final Duration PATIENCE = Duration.ofSeconds(2);

    /** A rank that the members cannot reach holds up each grow that it takes part in, so it soon stops applying. */
    private static final int MAX_UNREACHABLE = 3;

    private final Bootstrap bootstrap;
    private final Settings settings;
    private final InvitationChannel channel;
    private final Deadline deadline;
    private final JoinReporter reporter;
    private final String name =
            "the late rank with pid " + ProcessHandle.current().pid();
    private String waitingFor;

    LateJoin(Bootstrap bootstrap, InvitationChannel channel) {
        this.bootstrap = bootstrap;
        this.settings = bootstrap.settings;
        this.channel = channel;
        this.deadline = Deadline.after(settings.timeout());
        this.waitingFor = "a running job at " + channel;
        this.reporter = new JoinReporter(name, ". It is late by RINGWAY_LATE; unset that to start a job", settings);
    }

    Group join() {
        try (reporter) {
            return applyUntilAdmitted();
        } catch (TimeoutException e) {
            throw new CollectiveException(
                    Reason.TIMEOUT,
                    List.of(),
                    name + " has waited "
                            + TextFormat.duration(settings.timeout().toNanos()) + " for " + waitingFor,
                    null);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CollectiveException(Reason.ABORTED, List.of(), name + " was interrupted while it joined", e);
        } catch (IOException e) {
            throw new CollectiveException(
                    e instanceof Handshake.Rejection ? Reason.MISMATCH : Reason.PEER_LOST,
                    List.of(),
                    name + " cannot join through " + channel + ": " + e.getMessage(),
                    e);
        }
    }

    private Group applyUntilAdmitted() throws IOException, InterruptedException, TimeoutException {
        int unreachable = 0;
        String problem = "no invitation is there";
        for (long start = Clock.nanoTime(); !deadline.hasPassed(); ) {
            waitFor("a running job at " + channel + ": " + problem);
            try {
                Optional<byte[]> published = fetch();
                if (published.isPresent()) {
                    return apply(Invitation.of(published.get()));
                }
            } catch (IOException e) {
                if ((e instanceof Handshake.Rejection rejection && rejection.kind() != Handshake.Rejection.Kind.JOB)
                        || (e instanceof Applicant.UnreachableException && ++unreachable == MAX_UNREACHABLE)) {
                    throw e;
                }
                problem = String.valueOf(e.getMessage());
            }
            Backoff.pauseBeforeRetry(Clock.nanoTime() - start);
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
        }
        throw new TimeoutException();
    }

    private Optional<byte[]> fetch() throws IOException {
        try {
            return channel.fetch(deadline.within(PATIENCE).left());
        } finally {
            channel.disconnect();
        }
    }

    private void waitFor(String reason) {
        waitingFor = reason;
        reporter.setWaitingFor(reason);
    }

    private Group apply(Invitation invitation) throws IOException, InterruptedException, TimeoutException {
        Credentials credentials = RendezvousClient.credentialsFor(invitation, settings);
        InetAddress theirs;
        InetAddress own;
        // This finds the route to the member, which also gives this rank its own address.
        try (BlockingConnection probe = RendezvousClient.call(
                invitation, channel.route(), Host.of(settings.variables()), credentials, deadline.within(PATIENCE))) {
            theirs = probe.remoteAddress();
            own = probe.localAddress();
        }
        RankServer server = new RankServer(settings, credentials, invitation.isLocal(), channel.isPrivate());
        MemberTable table = new MemberTable(List.of(server.member(Member.LATE, own)), 0);
        Job job = bootstrap.newJob(bootstrap.network(
                server, table, bootstrap.openTransports(), true, new MeetingKeeper(server, channel, true, () -> {})));
        waitFor("the job at " + channel + " to call grow");
        try {
            return job.awaitAdmission(
                    Applicant.apply(
                            server.control,
                            new InetSocketAddress(theirs, invitation.port()),
                            new ControlMessage.Apply(table.own(), bootstrap.terms),
                            settings.liveness()),
                    theirs,
                    deadline);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof CollectiveException refusal) {
                throw new CollectiveException(
                        refusal.reason(), List.of(), name + " was refused: " + refusal.getMessage(), null);
            }
            throw (IOException) requireNonNull(e.getCause());
        }
    }
}
