package dev.ringway.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.harness.Child;
import dev.ringway.harness.Ranks;
import dev.ringway.harness.Tools;
import dev.ringway.testkit.Conformance;
import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.config.Options;
import japicmp.model.AbstractModifier;
import japicmp.model.JApiChangeStatus;
import japicmp.model.JApiClass;
import japicmp.output.stdout.StdoutOutputGenerator;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Checks the API promise against each release that {@code scripts/api} has recorded. */
@ParameterizedClass
@MethodSource("releases")
class ReleasesTest {
    private static final List<String> MODULES = List.of(
            "core",
            "native/gpu",
            "libraries/arrays",
            "libraries/djl",
            "libraries/mpi-api",
            "libraries/spark",
            "libraries/torch",
            "testing/testkit");

    @Parameter
    Path release;

    static List<Path> releases() throws IOException {
        try (Stream<Path> folders = Files.list(Tools.root().resolve("packaging/api/releases"))) {
            return folders.sorted().toList();
        }
    }

    private List<JApiClass> compare() {
        JarArchiveComparatorOptions options = new JarArchiveComparatorOptions();
        options.getIgnoreMissingClasses()
                .setIgnoreMissingClassRegularExpression(
                        List.of(Pattern.compile("(org\\.apache\\.spark|scala|ai\\.djl|.*\\.internal)\\..*")));
        List<JApiCmpArchive> current = MODULES.stream()
                .flatMap(module -> Stream.of(
                        Tools.root().resolve(module).resolve("target").toFile().listFiles()))
                .filter(file -> file.getName().matches("ringway.*[0-9]\\.jar"))
                .map(jar -> new JApiCmpArchive(jar, "current"))
                .toList();
        assertThat(current).as("the modules' jars, which mvn package makes").hasSameSizeAs(MODULES);
        JApiCmpArchive released = new JApiCmpArchive(release.resolve("api.jar").toFile(), "released");
        return new JarArchiveComparator(options)
                .compare(List.of(released), current).stream()
                        .filter(type -> type.getChangeStatus() != JApiChangeStatus.NEW)
                        .collect(Collectors.toCollection(ArrayList::new));
    }

    @Test
    void everyExportedClassIsBinaryCompatible() {
        List<JApiClass> classes = compare();
        assertThat(classes).hasSizeGreaterThan(50);
        Options options = Options.newDefault();
        options.setOutputOnlyBinaryIncompatibleModifications(true);
        // The report removes the compatible classes from the list.
        String report = new StdoutOutputGenerator(options, classes).generate();
        assertThat(classes.size()).as(report).isZero();
    }

    /** Such a method links, so it counts as binary compatible, but calling it on a user's class throws. */
    @Test
    void noTypeThatUsersImplementGainsAnAbstractMethod() throws ClassNotFoundException {
        for (JApiClass type : compare()) {
            List<String> added = type.getMethods().stream()
                    .filter(method -> method.getChangeStatus() == JApiChangeStatus.NEW)
                    .filter(method ->
                            method.getAbstractModifier().getNewModifier().orElseThrow() == AbstractModifier.ABSTRACT)
                    .map(method -> method.getName())
                    .toList();
            assertThat(added.isEmpty()
                            || Class.forName(type.getFullyQualifiedName()).isSealed())
                    .as("%s gains %s", type.getFullyQualifiedName(), added)
                    .isTrue();
        }
    }

    @Test
    void everyArtifactVariableAndOptionKeepsItsName() throws IOException {
        Set<String> missing = new TreeSet<>(Files.readAllLines(release.resolve("names.txt")));
        assertThat(missing).contains("\"RINGWAY_TIMEOUT\"", "\"--keep-going\"", "<artifactId>ringway-gpu</artifactId>");
        try (Stream<Path> files = Files.walk(Tools.root())) {
            for (Path file : files.filter(
                            path -> path.toString().matches(".*(/src/main/.*\\.(java|c|py)|/bom/pom.xml)"))
                    .toList()) {
                missing.removeIf(Files.readString(file)::contains);
            }
        }
        assertThat(missing).isEmpty();
    }

    @Test
    void itsCompiledProgramsRunUnchanged() {
        assertThat(run(Map.of(), "AllReduce")).allMatch(output -> output.endsWith("[2.0, 1.0, 1.0]"));
        assertThat(run(Map.of(), "Inversion", "128", "10").getFirst()).contains("|x| = 317.4845769");
    }

    @Test
    void itsThirdPartyBackEndPassesItsConformanceSuite() {
        assertThat(run(Map.of("RINGWAY_BACKEND", "noticeboard"), Conformance.class.getName()))
                .allMatch(output -> output.endsWith("cases on noticeboard"));
    }

    /** Runs a class on two ranks, with the release's programs before the current jars on the class path. */
    private List<String> run(Map<String, String> variables, String... mainAndArguments) {
        List<String> command = new ArrayList<>(Child.java(List.of("-XX:TieredStopAtLevel=1"), ReleasesTest.class));
        command.removeLast();
        command.add(release.resolve("programs.jar") + File.pathSeparator + command.removeLast());
        command.addAll(List.of(mainAndArguments));
        try (Ranks ranks = new Ranks(2, _ -> command, _ -> variables)) {
            return ranks.finish();
        }
    }
}
