package dev.ringway.internal.rendezvous;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ringway.internal.control.Frames;
import dev.ringway.internal.control.Message;
import dev.ringway.internal.control.Switchboard;
import dev.ringway.internal.launch.Home;
import dev.ringway.internal.launch.Host;
import dev.ringway.internal.launch.Launchers;
import dev.ringway.internal.launch.Placement;
import dev.ringway.internal.launch.Settings;
import dev.ringway.internal.launch.Variables;
import dev.ringway.internal.net.BlockingConnection;
import dev.ringway.internal.net.Credentials;
import dev.ringway.internal.net.Deadline;
import dev.ringway.internal.net.Handshake;
import dev.ringway.internal.text.Log;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongPredicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Asks a running job where its ranks are. */
public final class Inspector {
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    /**
     * A rank on this host.
     *
     * @param environment what its process was started with
     */
    public record Sighting(long pid, int port, Map<String, String> environment) {}

    /** What a rank reports of its job, which has a number of its own. */
    public record Report(long job, String text) {}

    private Inspector() {}

    /** Returns the ranks among this user's processes, which it tells by the names of their control threads. */
    public static List<Sighting> ranksOnThisHost() {
        Optional<String> user = ProcessHandle.current().info().user();
        return ProcessHandle.allProcesses()
                .filter(process -> process.info().user().equals(user))
                .flatMap(process -> ranksIn(process.pid()).stream())
                .toList();
    }

    private static List<Sighting> ranksIn(long pid) {
        Path process = Path.of("/proc", Long.toString(pid));
        List<Sighting> found = new ArrayList<>();
        try (DirectoryStream<Path> threads = Files.newDirectoryStream(process.resolve("task"))) {
            for (Path thread : threads) {
                String name =
                        Files.readString(thread.resolve("comm"), ISO_8859_1).strip();
                if (name.matches(Switchboard.THREAD_PREFIX + "[0-9]{1,5}")) {
                    found.add(new Sighting(
                            pid,
                            Integer.parseInt(name.substring(Switchboard.THREAD_PREFIX.length())),
                            environmentOf(process)));
                }
            }
        } catch (IOException | DirectoryIteratorException endedMeanwhile) {
            Log.debug("cannot look into process " + pid, endedMeanwhile);
        }
        return found;
    }

    private static Map<String, String> environmentOf(Path process) throws IOException {
        return Pattern.compile("\0")
                .splitAsStream(new String(Files.readAllBytes(process.resolve("environ")), UTF_8))
                .map(entry -> entry.split("=", 2))
                .filter(entry -> entry.length == 2)
                .collect(Collectors.toMap(entry -> entry[0], entry -> entry[1], (first, _) -> first));
    }

    /** Asks a rank on this host, with the token that its environment leads to, if its job is wanted. */
    public static Optional<Report> ask(Sighting rank, LongPredicate wanted) throws IOException {
        Settings settings = Settings.of(rank.environment());
        Variables variables = settings.variables();
        String token = variables.parse("TORCHELASTIC_USE_AGENT_STORE", "false", Variables::flag)
                ? Meeting.credentialsFor(
                                invitationOf(Channel.of(Launchers.place(variables, false), settings, null)), settings)
                        .token()
                : Home.token(variables);
        Deadline deadline = Deadline.after(PATIENCE);
        List<InetAddress> addresses = Stream.concat(
                        Stream.of(InetAddress.getLoopbackAddress()), Stream.ofNullable(settings.address()))
                .toList();
        try (BlockingConnection connection = BlockingConnection.dial(addresses, rank.port(), deadline)) {
            long job = Handshake.run(connection, new Credentials(Credentials.ANY_JOB, token), deadline);
            return wanted.test(job) ? Optional.of(new Report(job, report(connection))) : Optional.empty();
        }
    }

    /** Asks rank 0 of the job whose store is at an address. */
    public static Report ask(InetSocketAddress master, Settings settings) throws IOException {
        boolean agent = settings.variables().parse("TORCHELASTIC_USE_AGENT_STORE", "false", Variables::flag);
        Channel channel = new StoreChannel(new Placement.Store(master, agent), false, settings);
        Invitation invitation = invitationOf(channel);
        try (BlockingConnection connection = Meeting.call(
                invitation,
                channel.route(),
                Host.of(settings.variables()),
                Meeting.credentialsFor(invitation, settings),
                Deadline.after(PATIENCE))) {
            return new Report(invitation.job(), report(connection));
        }
    }

    private static Invitation invitationOf(Channel channel) throws IOException {
        try {
            return Invitation.of(
                    channel.fetch(PATIENCE).orElseThrow(() -> new IOException("no rank 0 has come to " + channel)));
        } finally {
            channel.adjourn();
        }
    }

    private static String report(BlockingConnection connection) throws IOException {
        connection.write(Frames.of(new Message.Inspect()));
        if (Frames.read(connection, Deadline.after(PATIENCE)) instanceof Message.Report report) {
            return report.text();
        }
        throw new ProtocolException("expected a report");
    }
}
