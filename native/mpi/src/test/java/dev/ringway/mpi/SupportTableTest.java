package dev.ringway.mpi;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.harness.Child;
import dev.ringway.harness.GpuDouble;
import dev.ringway.harness.Tools;
import dev.ringway.spi.Accelerator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Keeps {@code docs/support.md} true. With {@code -Dringway.update} it rewrites the page's tables instead. */
class SupportTableTest {
    private static final String START = "<!-- The rest of this page is written by SupportTable. -->\n";

    @Test
    void thePageSaysWhatTheBackEndsAnswer(@TempDir Path scratch) throws IOException {
        Path made = scratch.resolve("tables.md");
        Child.run(
                Child.java(List.of("-XX:TieredStopAtLevel=1"), SupportTable.class, made.toString()),
                GpuDouble.variables(Accelerator.Platform.CUDA, scratch));
        Path page = Tools.root().resolve("docs/support.md");
        String text = Files.readString(page);
        String current = text.substring(0, text.indexOf(START) + START.length()) + Files.readString(made);
        if (System.getProperty("ringway.update") != null) {
            Files.writeString(page, current);
        }
        assertThat(Files.readString(page))
                .as("docs/support.md; run this test with -Dringway.update to rewrite it")
                .isEqualTo(current);
    }
}
