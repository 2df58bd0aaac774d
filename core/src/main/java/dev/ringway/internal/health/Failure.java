package dev.ringway.internal.health;

import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Why a group failed, in the form that is sent to the other ranks. */
public record Failure(Reason reason, List<Integer> ranks, String text) {
    private static final int MAX_CHARACTERS = 16_000;

    public Failure {
        text = text.length() > MAX_CHARACTERS ? text.substring(0, MAX_CHARACTERS) + " ..." : text;
    }

    public static Failure of(CollectiveException exception) {
        return new Failure(exception.reason(), exception.ranks(), String.valueOf(exception.getMessage()));
    }

    public CollectiveException toException(@Nullable Throwable cause) {
        return new CollectiveException(reason, ranks, text, cause);
    }
}
