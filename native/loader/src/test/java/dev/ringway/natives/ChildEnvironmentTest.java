package dev.ringway.natives;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.harness.Child;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ChildEnvironmentTest {
    @Test
    void aTestsProcessDoesNotInheritWhatWasSetForANativeLibrary() {
        assertThat(Child.run(Child.java(List.of(), Parent.class), Map.of("FROM_THE_START", "1")))
                .contains("FROM_THE_START=1")
                .doesNotContain("SET_LATER");
    }

    static final class Parent {
        public static void main(String[] arguments) {
            Libc.setenv("SET_LATER", "1");
            System.out.println(Child.run("sh", "-c", "env | grep -E '^(FROM_THE_START|SET_LATER)='"));
        }
    }
}
