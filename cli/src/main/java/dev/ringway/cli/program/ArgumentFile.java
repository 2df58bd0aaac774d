package dev.ringway.cli.program;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads the {@code @file} of a {@code java} command line. It may hold the class path, to which Ringway must be added.
 */
final class ArgumentFile {
    private static final String QUOTED = "([\"'])((?:\\\\\\R|\\\\.|(?!\\1).)*+)\\1?";
    private static final Pattern QUOTED_PART = Pattern.compile(QUOTED);
    private static final Pattern WORD_OR_COMMENT = Pattern.compile("#.*|(?:" + QUOTED + "|[^\\s#\\uFEFF])++");
    private static final Pattern ESCAPE = Pattern.compile("\\\\(?:\\R\\s*|(.))");

    private ArgumentFile() {}

    static List<String> read(Path file) throws IOException {
        return WORD_OR_COMMENT
                .matcher(Files.readString(file))
                .results()
                .map(MatchResult::group)
                .filter(word -> !word.startsWith("#"))
                .map(word ->
                        QUOTED_PART.matcher(word).replaceAll(part -> Matcher.quoteReplacement(unescape(part.group(2)))))
                .toList();
    }

    private static String unescape(String quoted) {
        return ESCAPE.matcher(quoted)
                .replaceAll(escape -> Matcher.quoteReplacement(
                        switch (escape.group(1)) {
                            case null -> "";
                            case "n", "r", "t", "f" -> escape.group().translateEscapes();
                            default -> escape.group(1);
                        }));
    }
}
