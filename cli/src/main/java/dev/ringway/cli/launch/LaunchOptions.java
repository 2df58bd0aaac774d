package dev.ringway.cli.launch;

import dev.ringway.cli.program.Program;
import dev.ringway.internal.bootstrap.LauncherSupport;
import dev.ringway.internal.support.TextFormat;
import dev.ringway.internal.support.Variables;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The values that a command line gives to the {@link LaunchOption}s. */
public final class LaunchOptions {
    /** What the failure of a rank means for the others, and for the launcher's status. */
    enum OnFailure {
        STOP,
        SUCCEED_IF_ANY_DOES,
        SUCCEED_IF_RANK_0_DOES
    }

    private final Map<LaunchOption, String> values = new EnumMap<>(LaunchOption.class);

    public void set(LaunchOption option, String value) {
        values.put(option, value.strip());
    }

    /** Takes an option from the head of a command line, and returns whether there was one. */
    public boolean take(Deque<String> words) {
        String word = words.element();
        if (word.length() > 2 && word.startsWith("-n") && Character.isDigit(word.charAt(2))) {
            set(LaunchOption.RANKS, words.remove().substring(2));
            return true;
        }
        for (LaunchOption option : LaunchOption.values()) {
            if (option.names().contains(word.split("=", 2)[0])) {
                words.remove();
                set(option, option.label == null && !word.contains("=") ? "" : Program.valueOf(word, words));
                return true;
            }
        }
        return false;
    }

    /** Returns whether the options say how many ranks to start. */
    public boolean hasLayout() {
        return values.containsKey(LaunchOption.RANKS) || values.containsKey(LaunchOption.NODES);
    }

    Layout layout(int defaultRanks) {
        Function<String, Integer> count = Variables.integer(1, LauncherSupport.MAX_RANKS);
        int local = parse(LaunchOption.RANKS, Integer.toString(defaultRanks), count);
        int nodes = parse(LaunchOption.NODES, "1", count);
        if ((long) local * nodes > LauncherSupport.MAX_RANKS) {
            throw new IllegalArgumentException(
                    "-n and --nodes may make at most " + LauncherSupport.MAX_RANKS + " ranks");
        }
        boolean hasMaster = values.containsKey(LaunchOption.MASTER);
        if (nodes > 1 && !(hasMaster && values.containsKey(LaunchOption.NODE_RANK))) {
            throw new IllegalArgumentException("--nodes needs --node-rank and --master");
        }
        int node = parse(LaunchOption.NODE_RANK, "0", Variables.integer(0, LauncherSupport.MAX_RANKS));
        if (node >= nodes) {
            throw new IllegalArgumentException(
                    "--node-rank " + node + " is not below --nodes " + nodes + "; hosts count from 0");
        }
        return new Layout(local, node * local, nodes * local, hasMaster ? master() : null);
    }

    public List<InetSocketAddress> master() {
        return parse(LaunchOption.MASTER, "", LauncherSupport::parseMaster);
    }

    Duration grace() {
        return parse(
                LaunchOption.GRACE,
                "30s",
                text -> text.matches("0+s?") ? Duration.ZERO : TextFormat.parseDuration(text));
    }

    /** Returns where the job's trace is to go, or null. */
    @Nullable
    Path profile() {
        return !values.containsKey(LaunchOption.PROFILE)
                ? null
                : parse(LaunchOption.PROFILE, "", text -> {
                    if (text.isEmpty() || text.endsWith(".java") || text.endsWith(".jar") || text.startsWith("-")) {
                        throw new IllegalArgumentException("expected the file to write, such as trace.json");
                    }
                    return Path.of(text).toAbsolutePath();
                });
    }

    /** Returns how many late ranks may be started, or null without {@code --respawn}. */
    @Nullable
    Integer respawn() {
        return values.containsKey(LaunchOption.RESPAWN)
                ? parse(LaunchOption.RESPAWN, "", Variables.integer(0, Integer.MAX_VALUE))
                : null;
    }

    OnFailure onFailure() {
        return parse(LaunchOption.KEEP_GOING, "false", text -> switch (text.toLowerCase(Locale.ROOT)) {
            case "false" -> OnFailure.STOP;
            case "", "true", "any" -> OnFailure.SUCCEED_IF_ANY_DOES;
            case "rank0" -> OnFailure.SUCCEED_IF_RANK_0_DOES;
            default -> throw new IllegalArgumentException("expected any or rank0");
        });
    }

    private <T> T parse(LaunchOption option, String otherwise, Function<String, T> parser) {
        String text = values.getOrDefault(option, otherwise);
        try {
            return parser.apply(text);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(option + " " + text + " is not valid: " + e.getMessage(), e);
        }
    }
}
