package dev.ringway.arrays;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.harness.Ranks;
import dev.ringway.harness.Tools;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** Compiles the examples that use arrays, once, and starts them. */
final class Examples {
    private static final Path CLASSES = Tools.root().resolve("libraries/arrays/target/examples");

    static {
        Stream<String> sources = Stream.concat(
                Stream.of("Inversion", "Deblur", "Mdd", "Tv", "Fft", "Summa", "PostStack", "Deconvolution", "Migration")
                        .map(name -> "examples/" + name + ".java"),
                Stream.of("bench/arrays/Operations.java"));
        String[] arguments = Stream.concat(
                        Stream.of("-Xlint:all,-path", "-Werror", "-proc:none", "-d", CLASSES.toString()),
                        sources.map(source -> Tools.root().resolve(source).toString()))
                .toArray(String[]::new);
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments))
                .isZero();
    }

    private Examples() {}

    /** Without the Vector API, as ranks that outnumber the CPUs would mostly wait for its compilation. */
    static Ranks start(int ranks, String... mainAndArguments) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:-UsePerfData",
                "-XX:+UseSerialGC",
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                CLASSES + File.pathSeparator + System.getProperty("java.class.path")));
        command.addAll(List.of(mainAndArguments));
        return new Ranks(ranks, _ -> command, _ -> Map.of());
    }
}
