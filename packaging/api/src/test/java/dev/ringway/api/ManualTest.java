package dev.ringway.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.harness.Tools;
import dev.ringway.internal.config.KnownVariables;
import dev.ringway.internal.support.Variables;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ManualTest {
    private static final Pattern SNIPPET = Pattern.compile("(?ms)^```java\n(.*?)^```");
    private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#]+)[^)]*\\)");

    static List<Path> pages() throws IOException {
        try (Stream<Path> docs = Files.list(Tools.root().resolve("docs"))) {
            return Stream.concat(
                            Stream.of(Tools.root().resolve("README.md")),
                            docs.filter(page -> page.toString().endsWith(".md")).sorted())
                    .toList();
        }
    }

    @ParameterizedTest
    @MethodSource("pages")
    void snippetsCompile(Path page, @TempDir Path folder) throws IOException {
        List<String> classPath = new ArrayList<>(List.of(System.getProperty("java.class.path")));
        if (page.endsWith("spark.md") || page.endsWith("djl.md")) {
            String module = page.endsWith("spark.md") ? "spark" : "djl";
            Path built = Tools.root().resolve("libraries/" + module + "/target");
            Path fetched = built.resolve(module.equals("spark") ? "spark-home/jars" : "djl");
            File[] jars = fetched.toFile().listFiles();
            Tools.require(jars != null, "the " + module + " module's tests, which fetch its framework, have not run");
            Stream.concat(Stream.of(built.resolve("classes")), Stream.of(jars))
                    .map(Object::toString)
                    .forEach(classPath::add);
        }
        for (MatchResult snippet :
                SNIPPET.matcher(Files.readString(page)).results().toList()) {
            Matcher named =
                    Pattern.compile("(?m)^public (?:final )?class (\\w+)").matcher(snippet.group(1));
            Path source = Files.writeString(
                    folder.resolve((named.find() ? named.group(1) : "Snippet") + ".java"), snippet.group(1));
            ByteArrayOutputStream errors = new ByteArrayOutputStream();
            int status = ToolProvider.getSystemJavaCompiler()
                    .run(
                            null,
                            errors,
                            errors,
                            "-proc:none",
                            "-cp",
                            String.join(File.pathSeparator, classPath),
                            source.toString());
            assertThat(status).as(errors.toString(UTF_8)).isZero();
        }
    }

    @ParameterizedTest
    @MethodSource("pages")
    void linksLeadSomewhere(Path page) throws IOException {
        assertThat(LINK.matcher(Files.readString(page)).results().map(link -> page.resolveSibling(link.group(1))))
                .allMatch(Files::exists);
    }

    @Test
    void everyVariableIsInTheSettings() throws IOException {
        Set<String> read = new TreeSet<>();
        try (Stream<Path> files = Files.walk(Tools.root())) {
            for (Path file : files.filter(path -> path.toString().matches(".*/src/main/.*\\.(java|c)")
                            && !path.toString().contains("/harness/"))
                    .toList()) {
                Pattern.compile("\"(RINGWAY_[A-Z_]+)\"")
                        .matcher(Files.readString(file))
                        .results()
                        .forEach(name -> read.add(name.group(1)));
            }
        }
        assertThat(Files.readString(Tools.root().resolve("docs/settings.md"))).contains(read);
        assertThat(KnownVariables.warnings(
                        new Variables(read.stream()
                                .filter(name -> !name.equals("RINGWAY_") && !name.equals("RINGWAY_TLS_"))
                                .collect(Collectors.toMap(name -> name, _ -> "set"))),
                        "auto"))
                .isEmpty();
    }
}
