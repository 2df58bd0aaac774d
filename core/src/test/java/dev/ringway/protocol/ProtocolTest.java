package dev.ringway.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.internal.support.net.Handshake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Ranks that pass the handshake must understand each other. So whatever ranks exchange, and whatever they must decide
 * alike, is compared with a golden file that belongs to {@link Handshake#VERSION}.
 */
class ProtocolTest {
    @Test
    void nothingChangesWithoutANewVersion(@TempDir Path folder) throws IOException {
        String name = "version-" + Handshake.VERSION + ".txt";
        Path golden = Path.of("src/test/resources/protocol", name);
        List<String> lines = Stream.of(WireFormats.describe(folder), EngineTraffic.choices(), EngineTraffic.frames())
                .flatMap(List::stream)
                .toList();
        Path actual = Files.write(Path.of("target", name), lines);

        assertThat(golden)
                .as(
                        "If the protocol has changed on purpose, raise Handshake.VERSION, and replace the file in %s by %s",
                        golden.getParent(), actual)
                .hasSameTextualContentAs(actual);
    }
}
