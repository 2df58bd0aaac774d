package dev.ringway;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.ObjectInputStream;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Keeps the core in the shape that docs/architecture.md describes. */
class ArchitectureTest {
    private static final JavaClasses CORE = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPath(Path.of("target/classes"));

    private static final List<String> LAYERS_FROM_THE_TOP = List.of(
            "elastic",
            "bootstrap",
            "group",
            "profile",
            "membership",
            "window",
            "dispatch",
            "progress",
            "engine",
            "call",
            "transport",
            "health",
            "spi",
            "kernel",
            "memory",
            "config",
            "support");

    @Test
    void eachLayerUsesOnlyThoseBelowIt() {
        for (JavaClass type : CORE) {
            type.getDirectDependenciesFromSelf().stream()
                    .filter(use -> isInternal(type) && isInternal(use.getTargetClass()))
                    .forEach(use -> assertThat(depthOf(use.getTargetClass()))
                            .as(use.getDescription())
                            .isGreaterThanOrEqualTo(depthOf(type)));
        }
    }

    private static boolean isInternal(JavaClass type) {
        return type.getPackageName().startsWith("dev.ringway.internal.");
    }

    private static int depthOf(JavaClass type) {
        String layer = type.getPackageName().split("\\.", -1)[3];
        assertThat(LAYERS_FROM_THE_TOP).contains(layer);
        return LAYERS_FROM_THE_TOP.indexOf(layer);
    }

    @Test
    void packagesHaveNoCycles() {
        slices().matching("dev.ringway.internal.(**)").should().beFreeOfCycles().check(CORE);
    }

    @Test
    void noPackageHasMoreThanFifteenClasses() {
        Map<String, Long> classes = CORE.stream()
                .filter(type -> isInternal(type)
                        && type.isTopLevelClass()
                        && !type.getName().matches(".*(-info|\\$Lambda\\d+)"))
                .collect(Collectors.groupingBy(JavaClass::getPackageName, Collectors.counting()));
        assertThat(classes)
                .isNotEmpty()
                .allSatisfy((name, count) -> assertThat(count).as(name).isLessThanOrEqualTo(15));
    }

    @Test
    void atMostFourInternalPackagesAreExported() {
        ModuleDescriptor core = ModuleFinder.of(Path.of("target/classes"))
                .find("dev.ringway")
                .orElseThrow()
                .descriptor();
        assertThat(core.exports())
                .filteredOn(export -> export.source().contains(".internal"))
                .hasSizeLessThanOrEqualTo(4)
                .allMatch(ModuleDescriptor.Exports::isQualified);
    }

    @Test
    void whatTheSimulatorRunsDoesNoInputOrOutput() {
        noClasses()
                .that()
                .resideInAnyPackage("..health", "..monitor", "..membership", "..engine..", "..call", "..dispatch")
                .or()
                .haveNameMatching(
                        ".*\\.(ElasticLoop|Admissions|Applicant|CallQueue|ControlPlane|ControlLinks|GroupEndpoint)(\\$.*)?")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("java.nio.channels..", "..shm", "..tcp")
                .orShould()
                .callMethod(System.class, "nanoTime")
                .check(CORE);
    }

    @Test
    void neverExitsTheJvmNorDeserialises() {
        noClasses()
                .should()
                .callMethod(System.class, "exit", int.class)
                .orShould()
                .callMethod(Runtime.class, "halt", int.class)
                .orShould()
                .dependOnClassesThat()
                .areAssignableTo(ObjectInputStream.class)
                .check(CORE);
    }
}
