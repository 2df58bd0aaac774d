package dev.ringway.internal.bootstrap;

import static java.util.Objects.requireNonNullElse;

import dev.ringway.internal.bootstrap.launcher.LauncherEnvironment;
import dev.ringway.internal.bootstrap.launcher.Placement;
import dev.ringway.internal.bootstrap.launcher.ProcessAncestry;
import dev.ringway.internal.bootstrap.rendezvous.JoinReporter;
import dev.ringway.internal.bootstrap.store.StoreServer;
import dev.ringway.internal.config.Settings;
import dev.ringway.internal.engine.algorithm.AlgorithmRules;
import dev.ringway.internal.support.Addresses;
import dev.ringway.internal.support.net.Credentials;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;

/** What the {@code ringway} command needs from the core to start a job. */
public final class LauncherSupport {
    /** The most ranks in a job. */
    public static final int MAX_RANKS = Placement.MAX_RANKS;

    /** A store on loopback. A launcher serves it from the start, so that no other job can take its port. */
    public static final class LocalStore implements AutoCloseable {
        private final String token;
        private final StoreServer server;

        private LocalStore(Settings settings) throws IOException {
            this.token = requireNonNullElse(settings.variables().get("RINGWAY_TOKEN"), Credentials.newToken());
            this.server = new StoreServer(
                    InetAddress.getLoopbackAddress(),
                    0,
                    settings.credentials(Credentials.ANY_JOB, token),
                    settings.openStore());
        }

        /** Returns the variables that lead a rank to this store. */
        public Map<String, String> variables() {
            return Map.of(
                    "MASTER_ADDR", server.address().getAddress().getHostAddress(),
                    "MASTER_PORT", Integer.toString(server.address().getPort()),
                    "RINGWAY_TOKEN", token);
        }

        @Override
        public void close() {
            server.close();
        }
    }

    private final Settings settings;

    /** Reads an environment, and throws {@link IllegalArgumentException} if a rank would refuse one of its settings. */
    public LauncherSupport(Map<String, String> environment) {
        this.settings = Settings.of(environment);
        var _ = AlgorithmRules.of(settings.variables());
    }

    /** Reads the addresses at which a job's store may be. A port holds for all, and the default is PyTorch's. */
    public static List<InetSocketAddress> parseMaster(String text) {
        List<InetSocketAddress> written = Addresses.parseList(text, 0);
        List<Integer> ports = written.stream()
                .map(InetSocketAddress::getPort)
                .filter(port -> port != 0)
                .distinct()
                .toList();
        if (ports.size() > 1) {
            throw new IllegalArgumentException("all hosts have one port, as in node0,node1:29500");
        }
        return Addresses.parseList(text, ports.isEmpty() ? LauncherEnvironment.DEFAULT_PORT : ports.getFirst());
    }

    /** Returns whether a process is waiting in a join. */
    public static boolean isJoining(long pid) {
        return ProcessAncestry.threadNamesOf(pid).contains(JoinReporter.THREAD_NAME);
    }

    /** Returns whether the ranks are to join a running job. */
    public boolean isLate() {
        return LauncherEnvironment.isLate(settings.variables());
    }

    /** Returns whether another launcher has started this process as one of several ranks. */
    public boolean isRankOfJob() {
        return !isLate()
                && LauncherEnvironment.place(settings.variables(), false).size() > 1;
    }

    public LocalStore startStore() throws IOException {
        return new LocalStore(settings);
    }
}
