package dev.ringway.internal.engine.algorithm;

import dev.ringway.internal.engine.plan.Algorithm;
import dev.ringway.internal.support.TextFormat;
import dev.ringway.internal.support.Variables;
import dev.ringway.spi.Operation;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rules of {@code RINGWAY_ALGORITHM}, such as {@code allReduce=ring@64K,broadcast=chain}. A rule holds from its
 * size up, a later rule beats an earlier one, and a rule without a collective holds for all that have the algorithm.
 */
public final class AlgorithmRules {
    private static final Pattern RULE = Pattern.compile("(?:(\\w+)=)?([\\w-]+)(?:@(.+))?");

    private record Rule(Operation operation, Algorithm algorithm, long fromBytes) {}

    private final List<Rule> rules = new ArrayList<>();

    public AlgorithmRules(String text) {
        Pattern.compile(",")
                .splitAsStream(text)
                .map(String::strip)
                .filter(rule -> !rule.isEmpty())
                .forEach(this::add);
    }

    /** Reads {@code RINGWAY_ALGORITHM}. */
    public static AlgorithmRules of(Variables variables) {
        return variables.parse("RINGWAY_ALGORITHM", "", AlgorithmRules::new);
    }

    private void add(String rule) {
        Matcher parts = RULE.matcher(rule);
        if (!parts.matches()) {
            throw new IllegalArgumentException("expected rules such as allReduce=ring@64K, not " + rule);
        }
        List<Operation> collectives =
                Stream.of(Operation.values()).filter(Operation::isCollective).toList();
        List<Operation> meant = collectives.stream()
                .filter(operation ->
                        parts.group(1) == null || operation.methodName().equalsIgnoreCase(parts.group(1)))
                .toList();
        if (meant.isEmpty()) {
            throw new IllegalArgumentException("there is no collective " + parts.group(1) + "; choose from "
                    + collectives.stream().map(Operation::methodName).toList());
        }
        long fromBytes = parts.group(3) == null ? 0 : TextFormat.parseBytes(parts.group(3));
        int before = rules.size();
        Set<String> names = new TreeSet<>();
        for (Operation operation : meant) {
            for (Algorithm algorithm : Algorithms.of(operation)) {
                names.add(algorithm.name());
                if (algorithm.name().equalsIgnoreCase(parts.group(2))) {
                    rules.add(new Rule(operation, algorithm, fromBytes));
                }
            }
        }
        if (rules.size() == before) {
            throw new IllegalArgumentException("there is no algorithm " + rule + "; choose from " + names);
        }
    }

    @Nullable
    Algorithm find(Operation operation, double bytes) {
        for (int i = rules.size() - 1; i >= 0; i--) {
            Rule rule = rules.get(i);
            if (rule.operation == operation && bytes >= rule.fromBytes) {
                return rule.algorithm;
            }
        }
        return null;
    }
}
