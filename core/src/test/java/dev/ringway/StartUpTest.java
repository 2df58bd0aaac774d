package dev.ringway;

import static org.assertj.core.api.Assertions.assertThat;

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
    void noInternalClassLeavesALambdaOrAConcatenationForTheJvmToLink() throws IOException {
        List<Path> classes;
        try (Stream<Path> files = Files.walk(Path.of("target/classes/dev/ringway/internal"))) {
            classes = files.filter(file -> file.toString().endsWith(".class")).toList();
        }
        assertThat(classes).anyMatch(file -> file.toString().contains("$$Lambda"));
        for (Path file : classes) {
            List<String> bootstraps = ClassFile.of().parse(file).methods().stream()
                    .flatMap(method -> method.code().stream())
                    .flatMap(code -> code.elementStream())
                    .filter(InvokeDynamicInstruction.class::isInstance)
                    .map(call -> ((InvokeDynamicInstruction) call)
                            .bootstrapMethod()
                            .owner()
                            .displayName())
                    .toList();
            assertThat(bootstraps).as("%s", file).doesNotContain("LambdaMetafactory", "StringConcatFactory");
        }
    }
}
