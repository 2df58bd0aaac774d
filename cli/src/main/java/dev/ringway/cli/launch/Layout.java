package dev.ringway.cli.launch;

import java.net.InetSocketAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The ranks that one launcher starts.
 *
 * @param master where the job meets, or null for a job on this host alone
 */
record Layout(
        int localRanks, int firstRank, int size, @Nullable List<InetSocketAddress> master) {}
