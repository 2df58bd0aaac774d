package dev.ringway.internal.health;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Translates the ranks that a message about a smaller group mentions, as they would name innocent processes in the
 * job's output.
 */
public final class JobRanks {
    private static final String HEADING = "\nThese are ranks of a group of ";
    private static final String MENTION = "\\branks? ([0-9]{1,9}(?:(?:, |-)[0-9]{1,9}\\b)*)";
    private static final int MAX_TRANSLATED = 16;

    private JobRanks() {}

    /**
     * Returns a message, with a line that translates its ranks if that is needed.
     *
     * @param members each rank's number in the job
     */
    public static String explain(String message, List<Integer> members) {
        List<Integer> mentioned = Pattern.compile(MENTION)
                .matcher(message)
                .results()
                .flatMap(mention -> Stream.of(mention.group(1).split(", |-")))
                .map(Integer::valueOf)
                .filter(rank -> rank < members.size())
                .distinct()
                .limit(MAX_TRANSLATED)
                .sorted()
                .toList();
        if (message.contains(HEADING)
                || mentioned.stream().allMatch(rank -> members.get(rank).equals(rank))) {
            return message;
        }
        return mentioned.stream()
                .map(rank -> rank + " is rank " + members.get(rank))
                .collect(Collectors.joining(", ", message + HEADING + members.size() + ". In the job, ", "."));
    }
}
