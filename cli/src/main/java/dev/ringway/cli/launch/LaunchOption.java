package dev.ringway.cli.launch;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The launcher's own options. Picocli would take longer to load than the ranks take to start, so it only prints them as
 * help.
 */
public enum LaunchOption {
    RANKS("N", "Ranks to start on this host.", "--ranks", "-n"),
    NODES("N", "Hosts in the job. Run this command on each, with the same -n.", "--nodes"),
    NODE_RANK("I", "This host's number, from 0.", "--node-rank"),
    MASTER("HOST:PORT", "Host 0, and a free port on it. More hosts, after commas, may take over from it.", "--master"),
    GRACE("TIME", "How long a rank has to end after a signal, before it is killed; default 30s.", "--grace"),
    PROFILE(
            "FILE",
            "Write a trace of all ranks' calls that Perfetto opens, and name the slow ranks at the end.",
            "--profile"),
    RESPAWN("N", "Start a late rank for each rank that dies, N times at most, and let the others run on.", "--respawn"),
    KEEP_GOING(
            null,
            "Let the other ranks run on when one fails. Succeed if any of them does or, with --keep-going=rank0, if rank 0 does.",
            "--keep-going");

    /** What the help calls the option's value, or null if it needs none. */
    public final @Nullable String label;

    public final String description;
    private final String name;
    private final @Nullable String shortName;

    LaunchOption(@Nullable String label, String description, String name) {
        this(label, description, name, null);
    }

    LaunchOption(@Nullable String label, String description, String name, @Nullable String shortName) {
        this.label = label;
        this.description = description;
        this.name = name;
        this.shortName = shortName;
    }

    public List<String> names() {
        return shortName == null ? List.of(name) : List.of(shortName, name);
    }

    @Override
    public String toString() {
        return names().getFirst();
    }
}
