package dev.ringway.internal.health.monitor;

import java.util.Locale;

/**
 * Names one {@link Agreement} of a group. Each kind is counted by itself, from 1, as ranks that leave a failed
 * {@code grow} at different points may go on to any of the others.
 */
public record Round(Kind kind, int number) {
    /** The method of {@code Group} that needs the agreement. */
    public enum Kind {
        SHRINK,
        AGREE,
        GROW;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }
}
