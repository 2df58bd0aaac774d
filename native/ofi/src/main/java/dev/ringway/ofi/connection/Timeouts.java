package dev.ringway.ofi.connection;

import dev.ringway.internal.support.TextFormat;
import dev.ringway.internal.support.Variables;
import java.time.Duration;

/**
 * An endpoint's time-outs.
 *
 * @param liveness how long a peer may be silent
 * @param timeout how long a provider may have no room
 */
public record Timeouts(Duration liveness, Duration timeout) {
    public static Timeouts of(Variables variables) {
        return new Timeouts(
                variables.parse("RINGWAY_LIVENESS", "30s", TextFormat::parseDuration),
                variables.parse("RINGWAY_TIMEOUT", "10m", TextFormat::parseDuration));
    }
}
