package dev.ringway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.harness.Child;
import java.util.Map;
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
                .matches(
                        "bytes,count,microseconds,algbw,busbw,wrong,min,max,algorithm,transport\n8,2,([0-9.]+,){3}0,[0-9.,]+,recursive-doubling,shm\n65536,16384,([0-9.]+,){3}0,[0-9.,]+,[a-z-]+,shm");
        assertThat(Ringway.fail("bench", "allreduce", "--sizes", "8,big")).contains("--sizes has big");
    }

    @Test
    void infoNamesTheFlags() {
        assertThat(Ringway.run("info")).contains("--add-modules=jdk.incubator.vector", "shm       usable");
    }

    @Test
    void infoReportsEverySettingThatWouldFailAJoin() {
        try (Child info = Ringway.start(
                Map.of(
                        "RINGWAY_TIMEOUT",
                        "soon",
                        "RINGWAY_BACKEND",
                        "uccc",
                        "RINGWAY_TRANSPORT",
                        "udp",
                        "RINGWAY_TOKN",
                        "x",
                        "RANK",
                        "1"),
                "info")) {
            assertThat(info.awaitExit()).isEqualTo(2);
            assertThat(info.output())
                    .contains(
                            "RINGWAY_TIMEOUT=soon",
                            "RINGWAY_BACKEND=uccc",
                            "unknown transport udp",
                            "the nearest is RINGWAY_TOKEN",
                            "WORLD_SIZE is not");
        }
    }

    @Test
    void theClassPathHasTheLibraryButNotTheCommand() {
        assertThat(Ringway.run("classpath")).contains("core").doesNotContain("picocli");
    }
}
