package dev.ringway.internal.health;

/**
 * How the connection to a rank ended.
 *
 * @param certain whether the rank is known to have ended, as opposed to being cut off and perhaps at work elsewhere
 * @param text what happened to it, such as "died"
 */
public record Disconnect(Kind kind, boolean certain, String text) {
    /** What is known. */
    public enum Kind {
        /** It died or fell silent, which fails its groups. */
        LOST,
        /**
         * It closed in good order, or could never be reached and so may have done. This fails only the calls that need
         * it.
         */
        ABSENT
    }
}
