package dev.ringway.internal.bootstrap;

import static java.util.Objects.requireNonNullElse;

import dev.ringway.internal.bootstrap.launcher.LauncherEnvironment;
import dev.ringway.internal.bootstrap.launcher.Placement;
import dev.ringway.internal.bootstrap.store.StoreServer;
import dev.ringway.internal.config.Settings;
import dev.ringway.internal.engine.algorithm.AlgorithmRules;
import dev.ringway.internal.support.Addresses;
import dev.ringway.internal.support.net.Credentials;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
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
            this.server = new StoreServer(InetAddress.getLoopbackAddress(), 0, token, settings.openStore());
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

    /** Reads the address of a job's store, with PyTorch's default port. */
    public static InetSocketAddress parseMaster(String text) {
        return Addresses.parse(text, LauncherEnvironment.DEFAULT_PORT);
    }

    /** Returns whether another launcher has started this process as one of several ranks. */
    public boolean isRankOfJob() {
        return LauncherEnvironment.place(settings.variables(), false).size() > 1;
    }

    public LocalStore startStore() throws IOException {
        return new LocalStore(settings);
    }
}
