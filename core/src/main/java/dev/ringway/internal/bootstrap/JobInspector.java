package dev.ringway.internal.bootstrap;

import dev.ringway.internal.bootstrap.launcher.Placement;
import dev.ringway.internal.bootstrap.launcher.ProcessAncestry;
import dev.ringway.internal.bootstrap.rendezvous.Invitation;
import dev.ringway.internal.bootstrap.rendezvous.InvitationChannel;
import dev.ringway.internal.bootstrap.rendezvous.RendezvousClient;
import dev.ringway.internal.bootstrap.rendezvous.StoreChannel;
import dev.ringway.internal.bootstrap.rendezvous.TokenDescriptor;
import dev.ringway.internal.config.Settings;
import dev.ringway.internal.config.UserFolder;
import dev.ringway.internal.health.control.ControlMessage;
import dev.ringway.internal.health.control.MessageFraming;
import dev.ringway.internal.support.Deadline;
import dev.ringway.internal.support.Host;
import dev.ringway.internal.support.Variables;
import dev.ringway.internal.support.net.BlockingConnection;
import dev.ringway.internal.support.net.Credentials;
import dev.ringway.internal.support.net.Handshake;
import dev.ringway.internal.support.tls.Tls;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongPredicate;
import java.util.stream.Stream;

/** Asks a running job where its ranks are. */
public final class JobInspector {
    private static final Duration TIMEOUT = Duration.ofSeconds(5);

    /**
     * A rank on this host.
     *
     * @param environment what its process was started with
     */
    public record RankProcess(long pid, int port, Map<String, String> environment) {}

    /** What a rank reports of its job, which has a number of its own. */
    public record Report(long job, String text) {}

    /**
     * What to ask a job.
     *
     * @param window how long to time its calls, or zero
     */
    public record Question(Duration window, boolean json) {
        /** Asks only where the ranks are, in words. */
        public static final Question WHERE = new Question(Duration.ZERO, false);
    }

    private JobInspector() {}

    /** Returns the ranks among this user's processes, which it tells by the names of their control threads. */
    public static List<RankProcess> ranksOnThisHost() {
        Optional<String> user = ProcessHandle.current().info().user();
        return ProcessHandle.allProcesses()
                .filter(process -> process.info().user().equals(user))
                .flatMap(process -> ranksIn(process.pid()).stream())
                .toList();
    }

    private static List<RankProcess> ranksIn(long pid) {
        return ProcessAncestry.controlPortsOf(pid).stream()
                .map(port -> new RankProcess(pid, port, ProcessAncestry.environmentOf(pid)))
                .toList();
    }

    /**
     * Asks a rank on this host, with the token that it shows or that its environment leads to, if its job is wanted.
     */
    public static Optional<Report> ask(RankProcess rank, LongPredicate wanted, Question question) throws IOException {
        Settings settings = Settings.of(rank.environment());
        String token =
                TokenDescriptor.read(rank.pid(), rank.port()).orElseGet(() -> UserFolder.token(settings.variables()));
        List<InetAddress> addresses = Stream.concat(
                        Stream.of(InetAddress.getLoopbackAddress()), Stream.ofNullable(settings.address()))
                .toList();
        // The program may have switched TLS on, where its environment does not show that.
        for (Tls tls = settings.tls(); ; tls = Tls.selfSigned()) {
            Deadline deadline = Deadline.after(TIMEOUT);
            try (BlockingConnection connection = BlockingConnection.dial(addresses, rank.port(), deadline)) {
                long job = Handshake.run(connection, new Credentials(Credentials.ANY_JOB, token, tls), deadline);
                return wanted.test(job) ? Optional.of(new Report(job, report(connection, question))) : Optional.empty();
            } catch (Handshake.Rejection e) {
                if (e.kind() != Handshake.Rejection.Kind.TLS || tls != null) {
                    throw new IOException("its token or its key store is known only to its program", e);
                }
            }
        }
    }

    /** Asks the member that invites to the job whose store is at one of some addresses. */
    public static Report ask(List<InetSocketAddress> master, Map<String, String> environment, Question question)
            throws IOException {
        Settings settings = Settings.of(environment);
        boolean agent = settings.variables().parse("TORCHELASTIC_USE_AGENT_STORE", "false", Variables::flag);
        InvitationChannel channel = new StoreChannel(new Placement.Store(master, agent, null), false, settings);
        for (int hostsLeft = master.size() - 1; ; hostsLeft--) {
            try {
                return ask(channel, settings, question);
            } catch (IOException e) {
                if (hostsLeft == 0) {
                    throw e;
                }
            }
        }
    }

    private static Report ask(InvitationChannel channel, Settings settings, Question question) throws IOException {
        Invitation invitation = invitationOf(channel);
        try (BlockingConnection connection = RendezvousClient.call(
                invitation,
                channel.route(),
                Host.of(settings.variables()),
                RendezvousClient.credentialsFor(invitation, settings),
                Deadline.after(TIMEOUT))) {
            return new Report(invitation.job(), report(connection, question));
        }
    }

    private static Invitation invitationOf(InvitationChannel channel) throws IOException {
        try {
            return Invitation.of(
                    channel.fetch(TIMEOUT).orElseThrow(() -> new IOException("no rank 0 has come to " + channel)));
        } finally {
            channel.endRendezvous();
        }
    }

    private static String report(BlockingConnection connection, Question question) throws IOException {
        connection.write(
                MessageFraming.of(new ControlMessage.Inspect(question.window().toMillis(), question.json())));
        if (MessageFraming.read(connection, Deadline.after(TIMEOUT.plus(question.window())))
                instanceof ControlMessage.Report report) {
            return report.text();
        }
        throw new ProtocolException("expected a report");
    }
}
