package dev.ringway.ofi.connection;

import dev.ringway.internal.launch.Variables;
import dev.ringway.internal.text.Words;
import java.time.Duration;

/**
 * How long an endpoint waits.
 *
 * @param liveness for any sign of life from a peer
 * @param timeout for a provider that has no room
 */
public record Patience(Duration liveness, Duration timeout) {
    public static Patience of(Variables variables) {
        return new Patience(
                variables.parse("RINGWAY_LIVENESS", "30s", Words::parseDuration),
                variables.parse("RINGWAY_TIMEOUT", "10m", Words::parseDuration));
    }
}
