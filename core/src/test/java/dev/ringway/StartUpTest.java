package dev.ringway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.internal.health.Stall;
import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Guards what keeps the start of a rank short. */
class StartUpTest {
    @Test
    void noInternalClassLeavesALambdaAConcatenationOrAComparisonForTheJvmToLink() throws IOException {
        List<Path> classes;
        try (Stream<Path> files = Files.walk(Path.of("target/classes/dev/ringway/internal"))) {
            classes = files.filter(file -> file.toString().endsWith(".class")).toList();
        }
        assertThat(classes).anyMatch(file -> file.toString().contains("$$Lambda"));
        for (Path file : classes) {
            List<InvokeDynamicInstruction> sites = ClassFile.of().parse(file).methods().stream()
                    .flatMap(method -> method.code().stream())
                    .flatMap(code -> code.elementStream())
                    .filter(InvokeDynamicInstruction.class::isInstance)
                    .map(InvokeDynamicInstruction.class::cast)
                    .toList();
            assertThat(sites.stream().map(site -> site.bootstrapMethod().owner().displayName()))
                    .as("%s", file)
                    .doesNotContain("LambdaMetafactory", "StringConcatFactory");
            assertThat(sites.stream().map(site -> site.name().stringValue()))
                    .as("%s", file)
                    .doesNotContain("equals", "hashCode");
        }
    }

    @Test
    void aRewrittenRecordComparesEachComponent() {
        Stall stall = new Stall(7, "barrier", List.of(1), 9, true, "");
        assertThat(stall)
                .isEqualTo(new Stall(7, "barrier", List.of(1), 9, true, ""))
                .hasSameHashCodeAs(new Stall(7, "barrier", List.of(1), 9, true, ""))
                .isNotIn(
                        null,
                        "barrier",
                        new Stall(8, "barrier", List.of(1), 9, true, ""),
                        new Stall(7, "scan", List.of(1), 9, true, ""),
                        new Stall(7, "barrier", List.of(2), 9, true, ""),
                        new Stall(7, "barrier", List.of(1), 9, false, ""),
                        new Stall(7, "barrier", List.of(1), 9, true, "a message"));
    }
}
