package dev.ringway.cli;

import static java.util.Objects.requireNonNullElse;

import dev.ringway.cli.launch.Layout;
import dev.ringway.internal.bootstrap.LauncherSupport;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say how many ranks to start, and where. */
final class JobOptions {
    @Option(
            names = {"-n", "--ranks"},
            paramLabel = "N",
            description = "Ranks to start on this host.")
    @Nullable
    Integer ranks;

    @Option(
            names = "--nodes",
            paramLabel = "N",
            description = "Hosts in the job. Run this command on each, with the same -n.")
    int nodes = 1;

    @Option(names = "--node-rank", paramLabel = "I", description = "This host's number, from 0.")
    @Nullable
    Integer nodeRank;

    @Option(names = "--master", paramLabel = "HOST:PORT", description = "Host 0, and a free port on it.")
    @Nullable
    String master;

    Layout layout(int defaultRanks) {
        int local = requireNonNullElse(ranks, defaultRanks);
        if (local < 1 || nodes < 1 || (long) local * nodes > LauncherSupport.MAX_RANKS) {
            throw new IllegalArgumentException(
                    "-n and --nodes must be at least 1, and make at most " + LauncherSupport.MAX_RANKS + " ranks");
        }
        if (nodes > 1 && (nodeRank == null || master == null)) {
            throw new IllegalArgumentException("--nodes needs --node-rank and --master");
        }
        int node = requireNonNullElse(nodeRank, 0);
        if (node < 0 || node >= nodes) {
            throw new IllegalArgumentException(
                    "--node-rank " + node + " is not below --nodes " + nodes + "; hosts count from 0");
        }
        return new Layout(local, node * local, nodes * local, master == null ? null : parseMaster(master));
    }

    static InetSocketAddress parseMaster(String text) {
        try {
            return LauncherSupport.parseMaster(text);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("--master " + text + " is not valid: " + e.getMessage(), e);
        }
    }
}
