package dev.ringway.api;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.ringway.harness.Child;
import dev.ringway.harness.Tools;
import org.junit.jupiter.api.Test;

/** The arrows between the modules, as docs/architecture.md draws them.  */
class ModulesTest {
    private static final JavaClasses ALL = new ClassFileImporter()
            .importPaths(Child.run(Tools.root().resolve("scripts/modules").toString())
                    .lines()
                    .filter(module -> !module.equals("testing/harness"))
                    .map(module -> Tools.root().resolve(module).resolve("target/classes"))
                    .toList());

    @Test
    void modulesDependOneWay() {
        layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .withOptionalLayers(true)
                .layer("core")
                .definedBy("dev.ringway", "dev.ringway.spi", "dev.ringway.internal..")
                .layer("native")
                .definedBy("dev.ringway.natives..")
                .layer("gpu")
                .definedBy("dev.ringway.gpu..")
                .layer("ucc")
                .definedBy("dev.ringway.ucc")
                .layer("mpi")
                .definedBy("dev.ringway.mpi")
                .layer("ofi")
                .definedBy("dev.ringway.ofi..")
                .layer("nccl-net")
                .definedBy("dev.ringway.ncclnet")
                .layer("arrays")
                .definedBy("dev.ringway.arrays..")
                .layer("top")
                .definedBy("dev.ringway.cli..", "dev.ringway.spark", "dev.ringway.torch", "dev.ringway.testkit")
                .whereLayer("native")
                .mayOnlyBeAccessedByLayers("gpu", "ucc", "mpi", "ofi", "nccl-net", "arrays")
                .whereLayer("gpu")
                .mayOnlyBeAccessedByLayers("arrays", "top")
                .whereLayer("ofi")
                .mayOnlyBeAccessedByLayers("nccl-net")
                .whereLayer("ucc")
                .mayNotBeAccessedByAnyLayer()
                .whereLayer("mpi")
                .mayNotBeAccessedByAnyLayer()
                .whereLayer("nccl-net")
                .mayNotBeAccessedByAnyLayer()
                .whereLayer("arrays")
                .mayNotBeAccessedByAnyLayer()
                .whereLayer("top")
                .mayNotBeAccessedByAnyLayer()
                .check(ALL);
    }

    @Test
    void whatIsBuiltOnTheApiUsesNoInternals() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        "dev.ringway.arrays..", "dev.ringway.spark", "dev.ringway.testkit", "dev.ringway.djl", "mpi..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("dev.ringway.internal..", "dev.ringway.gpu.internal..")
                .check(ALL);
    }

    @Test
    void coreNeedsNothingButTheJdk() {
        classes()
                .that()
                .resideInAnyPackage("dev.ringway", "dev.ringway.spi", "dev.ringway.internal..")
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(
                        "dev.ringway..",
                        "java..",
                        "javax.net.ssl..",
                        "javax.security.auth.x500..",
                        "jdk..",
                        "org.jspecify..")
                .check(ALL);
    }
}
