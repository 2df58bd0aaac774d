package dev.ringway.internal.health;

import java.util.List;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Translates the ranks that a message about another group than the job's first mentions, as they would name innocent
 * processes in the job's output.
 */
public final class JobRanks {
    private static final String HEADING = "\nThese are ranks of a group of ";
    private static final String MENTION = "\\branks? ([0-9]{1,9}(?:(?:, |-)[0-9]{1,9}\\b)*)";
    private static final int MAX_TRANSLATED = 16;

    private JobRanks() {}

    /**
     * Returns a message, with a line that translates its ranks if that is needed.
     *
     * @param nameInJob gives a text such as "rank 3" for each of the group's ranks
     */
    public static String explain(String message, int size, IntFunction<String> nameInJob) {
        List<Integer> mentioned = Pattern.compile(MENTION)
                .matcher(message)
                .results()
                .flatMap(mention -> Stream.of(mention.group(1).split(", |-")))
                .map(Integer::valueOf)
                .filter(rank -> rank < size)
                .distinct()
                .limit(MAX_TRANSLATED)
                .sorted()
                .toList();
        if (message.contains(HEADING)
                || mentioned.stream().allMatch(rank -> nameInJob.apply(rank).equals("rank " + rank))) {
            return message;
        }
        return mentioned.stream()
                .map(rank -> rank + " is " + nameInJob.apply(rank))
                .collect(Collectors.joining(", ", message + HEADING + size + ". In the job, ", "."));
    }
}
