package dev.ringway.internal.engine.algorithm;

import dev.ringway.internal.engine.plan.Algorithm;
import dev.ringway.internal.support.TextFormat;
import dev.ringway.internal.support.Variables;
import dev.ringway.spi.Operation;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rules of {@code RINGWAY_ALGORITHM}, such as {@code allReduce=ring@64K,broadcast=chain}. A rule holds from its
 * size up, a later rule beats an earlier one, and a rule without a collective holds for all that have the algorithm.
 */
public final class AlgorithmRules {
    private static final Pattern RULE = Pattern.compile("(?:([\\w -]+?)\\s*=\\s*)?([\\w -]+?)(?:\\s*@\\s*(.+))?");

    private record Rule(Operation operation, Algorithm algorithm, long fromBytes) {}

    private final List<Rule> rules = new ArrayList<>();

    public AlgorithmRules(String text) {
        Pattern.compile("[,;]")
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
                .filter(operation -> parts.group(1) == null || isSpelling(parts.group(1), operation.methodName()))
                .toList();
        if (meant.isEmpty()) {
            throw new IllegalArgumentException("there is no collective " + parts.group(1) + "; choose from "
                    + collectives.stream().map(Operation::methodName).toList());
        }
        long fromBytes = parts.group(3) == null ? 0 : TextFormat.parseBytes(parts.group(3));
        boolean found = false;
        Set<String> names = new TreeSet<>();
        for (Operation operation : meant) {
            for (Algorithm algorithm : Algorithms.of(operation)) {
                names.add(algorithm.name());
                if (isSpelling(parts.group(2), algorithm.name())) {
                    rules.removeIf(earlier -> earlier.operation == operation && earlier.fromBytes >= fromBytes);
                    found = true;
                    rules.add(new Rule(operation, algorithm, fromBytes));
                }
            }
        }
        if (!found) {
            throw new IllegalArgumentException("there is no algorithm " + rule + "; choose from " + names);
        }
    }

    private static boolean isSpelling(String typed, String name) {
        return typed.replaceAll("[ _-]", "").equalsIgnoreCase(name.replace("-", ""));
    }

    /** Returns the rules that have an effect, in a spelling and an order that follow from their meaning alone. */
    @Override
    public String toString() {
        return rules.stream()
                .sorted(Comparator.comparing(Rule::operation))
                .map(rule -> rule.operation.methodName() + "=" + rule.algorithm.name()
                        + (rule.fromBytes == 0 ? "" : "@" + rule.fromBytes))
                .collect(Collectors.joining(","));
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
