package dev.ringway.internal.support;

import java.util.Collection;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes JSON, for traces and for {@code ringway status}. */
public final class Json {
    private Json() {}

    /** Returns an object that keeps the order of its members, from their names and values in turn. */
    public static Map<String, @Nullable Object> object(@Nullable Object... namesAndValues) {
        Map<String, @Nullable Object> members = new LinkedHashMap<>();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            members.put(String.valueOf(namesAndValues[i]), namesAndValues[i + 1]);
        }
        return members;
    }

    /** Appends a map, a collection, a finite number, a boolean or null, or else any object as a string. */
    public static StringBuilder append(StringBuilder out, @Nullable Object value) {
        if (value instanceof Map<?, ?> members) {
            String separator = "";
            out.append('{');
            for (Map.Entry<?, ?> member : members.entrySet()) {
                append(append(out.append(separator), member.getKey()).append(':'), member.getValue());
                separator = ",";
            }
            return out.append('}');
        }
        if (value instanceof Collection<?> elements) {
            String separator = "";
            out.append('[');
            for (Object element : elements) {
                append(out.append(separator), element);
                separator = ",";
            }
            return out.append(']');
        }
        return value == null || value instanceof Number || value instanceof Boolean
                ? out.append(value)
                : appendString(out, value.toString());
    }

    private static StringBuilder appendString(StringBuilder out, String text) {
        out.append('"');
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c < ' ' || c > '~' || c == '"' || c == '\\') {
                out.append("\\u").append(HexFormat.of().toHexDigits(c));
            } else {
                out.append(c);
            }
        }
        return out.append('"');
    }
}
