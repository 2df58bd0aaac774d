package dev.ringway.internal.support;

import static java.util.Objects.requireNonNullElse;

import java.util.Collections;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Environment variables, where an empty one counts as unset and a bad one is an error that names it. Immutable. */
public final class Variables {
    private final Map<String, String> values;

    public Variables(Map<String, String> values) {
        this.values = values;
    }

    public @Nullable String get(String name) {
        String value = values.get(name);
        String trimmed = value == null ? "" : trim(value);
        return trimmed.isEmpty() ? null : trimmed;
    }

    /**
     * Returns a value without what editors and env files leave around it: white space, a byte-order mark, and the
     * quotes that {@code docker --env-file} keeps.
     */
    public static String trim(String value) {
        String text = value.replace("\uFEFF", "").replace('\u00A0', ' ').strip();
        boolean quoted = text.length() >= 2
                && (text.charAt(0) == '"' || text.charAt(0) == '\'')
                && text.charAt(text.length() - 1) == text.charAt(0);
        return quoted ? text.substring(1, text.length() - 1).strip() : text;
    }

    /** Returns these variables with some unset. */
    public Variables without(Set<String> names) {
        if (names.isEmpty()) {
            return this;
        }
        Map<String, String> rest = new HashMap<>(values);
        rest.keySet().removeAll(names);
        return new Variables(rest);
    }

    public Map<String, String> all() {
        return Collections.unmodifiableMap(values);
    }

    public boolean has(String name) {
        return get(name) != null;
    }

    /** Parses a variable, or the text that stands for it when it is unset. */
    public <T> T parse(String name, String otherwise, Function<String, T> parser) {
        String value = requireNonNullElse(get(name), otherwise);
        try {
            return parser.apply(value);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(name + "=" + value + " is not valid: " + e.getMessage(), e);
        }
    }

    /**
     * Parses a variable that has to be set.
     *
     * @param because the variable that calls for it
     */
    public <T> T require(String name, String because, Function<String, T> parser) {
        if (!has(name)) {
            throw new IllegalArgumentException(
                    because + " is set but " + name + " is not; set both, or neither to run alone");
        }
        return parse(name, "", parser);
    }

    public static Function<String, Integer> integer(int least, int most) {
        return text -> {
            long value = text.matches("[0-9]{1,18}") ? Long.parseLong(text) : -1;
            if (value < least || value > most) {
                throw new IllegalArgumentException("expected a whole number from " + least + " to " + most);
            }
            return (int) value;
        };
    }

    public static boolean flag(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "1", "yes", "on" -> true;
            case "false", "0", "no", "off" -> false;
            default -> throw new IllegalArgumentException("expected true or false");
        };
    }
}
