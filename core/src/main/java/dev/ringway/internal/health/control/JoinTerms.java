package dev.ringway.internal.health.control;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What every rank of a job must have in common.
 *
 * @param settings each as {@code NAME=value}, in one spelling for each meaning and in one order
 */
public record JoinTerms(List<String> settings) {
    /** Says in which setting another rank differs, or returns null. */
    public @Nullable String differenceFrom(JoinTerms other, String ownName, String otherName) {
        for (int i = 0; i < settings.size(); i++) {
            if (!settings.get(i).equals(other.settings.get(i))) {
                return "a setting differs: " + ownName + " has " + settings.get(i) + ", " + otherName + " has "
                        + other.settings.get(i);
            }
        }
        return null;
    }
}
