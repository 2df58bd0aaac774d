package dev.ringway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class CommandsTest {
    @Test
    void benchPrintsCheckedRows() {
        assertThat(Ringway.run(
                        "bench",
                        "allreduce",
                        "-n",
                        "2",
                        "--sizes",
                        "8,64K",
                        "--memory",
                        "allocated",
                        "--format",
                        "csv"))
                .matches("bytes,count,microseconds,algbw,busbw,wrong\n8,2,[0-9.,]+,0\n65536,16384,[0-9.,]+,0");
        assertThat(Ringway.fail("bench", "allreduce", "--sizes", "8,big")).contains("--sizes has big");
    }

    @Test
    void infoNamesTheFlags() {
        assertThat(Ringway.run("info")).contains("--add-modules=jdk.incubator.vector", "shm       usable");
    }

    @Test
    void theClassPathHasTheLibraryButNotTheCommand() {
        assertThat(Ringway.run("classpath")).contains("core").doesNotContain("picocli");
    }
}
