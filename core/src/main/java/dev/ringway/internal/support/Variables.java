package dev.ringway.internal.support;

import static java.util.Objects.requireNonNullElse;

import java.util.Collections;
import java.util.Locale;
import java.util.Map;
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
        return value == null || value.isBlank() ? null : value.strip();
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
