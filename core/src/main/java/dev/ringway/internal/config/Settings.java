package dev.ringway.internal.config;

import static java.util.Objects.requireNonNullElse;

import dev.ringway.internal.support.Addresses;
import dev.ringway.internal.support.TextFormat;
import dev.ringway.internal.support.Variables;
import dev.ringway.internal.support.net.Credentials;
import dev.ringway.internal.support.tls.Tls;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The checked {@code RINGWAY_} variables.
 *
 * @param variables everything, for back ends and transports that have variables of their own
 * @param address the address of {@code RINGWAY_INTERFACE}, or null to go by the route
 * @param minRanks the fewest ranks with which {@code Elastic.run} takes a step
 * @param singleCopy when the kernel may be asked to copy from another rank's memory
 * @param openStore whether the store speaks the plain PyTorch protocol, without a token
 * @param tls what encrypts Ringway's own sockets, or null for clear text
 * @param profile where the job's trace is to go, or null
 */
public record Settings(
        Variables variables,
        String backend,
        List<String> transports,
        Duration timeout,
        Duration liveness,
        Duration warnAfter,
        @Nullable InetAddress address,
        boolean reproducible,
        int minRanks,
        long eagerLimit,
        Path shmFolder,
        SingleCopy singleCopy,
        boolean openStore,
        @Nullable Tls tls,
        @Nullable Path profile) {

    public Settings {
        if (openStore && tls != null) {
            throw new IllegalArgumentException(
                    "RINGWAY_STORE=open contradicts RINGWAY_TLS, as PyTorch's clients speak no TLS; unset one");
        }
    }

    /** Returns what a connection of a job has to prove, with this process's TLS. */
    public Credentials credentials(long job, String token) {
        return new Credentials(job, token, tls);
    }

    /** The largest {@link #eagerLimit}. */
    public static final long MAX_EAGER_BYTES = 32 << 20;

    /** The values of {@code RINGWAY_SHM_SINGLE_COPY}. */
    public enum SingleCopy {
        NEVER,
        WHERE_FASTER,
        ALWAYS;

        static SingleCopy parse(String text) {
            if (text.equalsIgnoreCase("always")) {
                return ALWAYS;
            }
            return Variables.flag(text) ? WHERE_FASTER : NEVER;
        }
    }

    public static Settings of(Map<String, String> environment) {
        Variables variables = new Variables(environment);
        return new Settings(
                variables,
                variables.parse("RINGWAY_BACKEND", "auto", name -> name.toLowerCase(Locale.ROOT)),
                variables.parse("RINGWAY_TRANSPORT", "shm,tcp", Settings::names),
                variables.parse("RINGWAY_TIMEOUT", "10m", TextFormat::parseDuration),
                variables.parse("RINGWAY_LIVENESS", "30s", TextFormat::parseDuration),
                variables.parse("RINGWAY_WARN_AFTER", "60s", TextFormat::parseDuration),
                variables.has("RINGWAY_INTERFACE")
                        ? variables.parse("RINGWAY_INTERFACE", "", Addresses::ofInterface)
                        : null,
                variables.parse("RINGWAY_REPRODUCIBLE", "false", Variables::flag),
                variables.parse("RINGWAY_MIN_RANKS", "1", Variables.integer(1, 65_536)),
                variables.parse("RINGWAY_EAGER_LIMIT", "64K", Settings::eagerBytes),
                variables.parse("RINGWAY_SHM_DIR", "/dev/shm", Path::of),
                variables.parse("RINGWAY_SHM_SINGLE_COPY", "true", SingleCopy::parse),
                variables.parse("RINGWAY_STORE", "token", Settings::isOpen),
                Tls.of(variables),
                variables.has("RINGWAY_PROFILE") ? variables.parse("RINGWAY_PROFILE", "", Path::of) : null);
    }

    /**
     * Returns the settings that must be equal on all ranks, as {@code NAME=value} in one spelling for each meaning.
     *
     * @param algorithms the rules of {@code RINGWAY_ALGORITHM} in such a spelling
     */
    public List<String> shared(String algorithms) {
        return List.of(
                "RINGWAY_BACKEND=" + backend,
                "RINGWAY_TRANSPORT=" + String.join(",", transports),
                "RINGWAY_REPRODUCIBLE=" + reproducible,
                "RINGWAY_ALGORITHM=" + algorithms,
                "RINGWAY_MIN_RANKS=" + minRanks,
                profile == null ? "no RINGWAY_PROFILE" : "RINGWAY_PROFILE set",
                "RINGWAY_JOB=" + requireNonNullElse(variables.get("RINGWAY_JOB"), ""));
    }

    private static List<String> names(String text) {
        List<String> names = Pattern.compile("[,;\\s]+")
                .splitAsStream(text.toLowerCase(Locale.ROOT))
                .filter(name -> !name.isEmpty())
                .distinct()
                .toList();
        if (names.isEmpty()) {
            throw new IllegalArgumentException("expected names such as shm,tcp");
        }
        return names;
    }

    private static long eagerBytes(String text) {
        long bytes = TextFormat.parseBytes(text);
        if (bytes > MAX_EAGER_BYTES) {
            throw new IllegalArgumentException("the most is " + (MAX_EAGER_BYTES >> 20) + "M");
        }
        return bytes;
    }

    private static boolean isOpen(String text) {
        if (!text.equalsIgnoreCase("open") && !text.equalsIgnoreCase("token")) {
            throw new IllegalArgumentException("expected token or open");
        }
        return text.equalsIgnoreCase("open");
    }
}
