package dev.ringway.internal.profile;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.DataType;
import dev.ringway.internal.call.TracedCall;
import dev.ringway.internal.health.control.MemberTable;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TraceFileTest {
    @Test
    void aCallThatBeganBeforeTimeZeroKeepsItsEnd(@TempDir Path folder) throws IOException {
        Path path = folder.resolve("trace.json");
        long origin = System.nanoTime();
        long start = origin - 2000;
        TracedCall call =
                new TracedCall(1, 2, 1, "barrier", DataType.INT8, 0, "", "", start, origin + 5000, 0, 0, 1, false);
        try (TraceFile file = TraceFile.open(path, 1, origin)) {
            file.slice(new Slice(MemberTable.alone().own(), call, start, 0), 1000);
        }
        assertThat(path).content().contains("\"ts\":0.000,\"dur\":5.000,", "\"ts\":0.000,\"dur\":0.000}");
    }
}
