package dev.ringway.cli.program;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProgramTest {
    @TempDir
    Path folder;

    private static Program parse(String... words) throws IOException {
        return Program.parse(List.of(words), _ -> false);
    }

    @Test
    void readsAnArgumentFileAsJavaDoes() throws IOException {
        Path file = Files.writeString(
                folder.resolve("options"),
                "\uFEFF# a comment\r\n-Da=\"b c\"d -Dtab='x\\ty' # more\r\n-cp \"one:\\\n   two\"\nMain @first");
        Program program = parse("@" + file, "second");
        assertThat(program.jvmOptions()).containsExactly("-Da=b cd", "-Dtab=x\ty");
        assertThat(program.classPath()).endsWith("one:two");
        assertThat(program.main()).containsExactly("Main");
        assertThat(program.arguments()).containsExactly("@first", "second");
    }

    @Test
    void runsAModule() throws IOException {
        assertThat(new RankJvm(parse("-p", "mods", "-m", "app/app.Main", "x"))
                        .builder(0, 1)
                        .command())
                .containsSubsequence("-p", "mods")
                .endsWith("--module", "app/app.Main", "x");
    }

    @Test
    void ranksShareTheHostUnlessTheUserSaysOtherwise() throws IOException {
        int ranks = 6 * Runtime.getRuntime().availableProcessors();
        assertThat(new RankJvm(parse("Main")).builder(1, ranks).command())
                .contains("-XX:ActiveProcessorCount=1", "-XX:MaxRAMPercentage=" + 75.0 / ranks);
        assertThat(new RankJvm(parse("-Xmx1g", "-XX:ActiveProcessorCount=3", "Main"))
                        .builder(1, ranks)
                        .command())
                .filteredOn(word -> word.matches("-XX:(Active|MaxRAM).*"))
                .containsExactly("-XX:ActiveProcessorCount=3");
        assertThat(new RankJvm(parse("Main")).builder(0, 1).command())
                .noneMatch(word -> word.matches("-XX:(Active|MaxRAM).*"));
    }

    @Test
    void ranksUseHugePagesUnlessTheUserSaysOtherwise() throws IOException {
        assertThat(new RankJvm(parse("Main")).builder(0, 1).command()).contains("-XX:+UseTransparentHugePages");
        for (String choice : List.of("-XX:-UseTransparentHugePages", "-XX:+UseLargePages")) {
            assertThat(new RankJvm(parse(choice, "Main")).builder(0, 1).command())
                    .filteredOn(word -> word.endsWith("Pages"))
                    .containsExactly(choice);
        }
    }
}
