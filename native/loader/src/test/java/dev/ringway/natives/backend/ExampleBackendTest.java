package dev.ringway.natives.backend;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.Group;
import dev.ringway.harness.Child;
import dev.ringway.harness.Ranks;
import dev.ringway.harness.Tools;
import dev.ringway.testkit.Conformance;
import java.io.File;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.tools.ToolProvider;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Builds the back end in {@code examples/backend} as its author would, with nothing but the API. */
class ExampleBackendTest {
    @Test
    void isFoundOnTheClassPathAndConforms(@TempDir Path classes) throws Exception {
        Path sources = Tools.root().resolve("examples/backend");
        String core = Path.of(Group.class
                        .getProtectionDomain()
                        .getCodeSource()
                        .getLocation()
                        .toURI())
                .toString();
        // On the module path, so that only the exported packages can be used.
        int status = ToolProvider.getSystemJavaCompiler()
                .run(
                        null,
                        null,
                        null,
                        "-d",
                        classes.toString(),
                        "-p",
                        core + File.pathSeparator + annotations(),
                        "--add-modules",
                        "dev.ringway",
                        "-sourcepath",
                        sources.toString(),
                        sources.resolve("example/NoticeBoardProvider.java").toString());
        assertThat(status).isZero();

        List<String> command = new ArrayList<>(Child.java(List.of("-XX:TieredStopAtLevel=1"), Conformance.class));
        int path = command.indexOf("-cp") + 1;
        command.set(path, String.join(File.pathSeparator, command.get(path), classes.toString(), sources.toString()));
        try (Ranks ranks = new Ranks(Tools.FULL ? 3 : 2, _ -> command, _ -> Map.of("RINGWAY_BACKEND", "noticeboard"))) {
            assertThat(ranks.finish()).allMatch(output -> output.endsWith("cases on noticeboard"));
        }
    }

    private static Path annotations() throws URISyntaxException {
        return Path.of(Nullable.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
    }
}
