package dev.ringway.internal.watch;

import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Why a group failed, in the form in which the news travels. */
public record Failure(Reason reason, List<Integer> ranks, String text) {
    private static final int MOST_CHARACTERS = 16_000;

    public Failure {
        text = text.length() > MOST_CHARACTERS ? text.substring(0, MOST_CHARACTERS) + " ..." : text;
    }

    public static Failure of(CollectiveException exception) {
        return new Failure(exception.reason(), exception.ranks(), String.valueOf(exception.getMessage()));
    }

    public CollectiveException toException(@Nullable Throwable cause) {
        return new CollectiveException(reason, ranks, text, cause);
    }
}
