package dev.ringway.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KernelCacheTest {
    @Test
    void compilesOnceAndAgainAfterDamage(@TempDir Path folder) throws IOException {
        KernelCache cache = new KernelCache(folder);
        AtomicInteger runs = new AtomicInteger();
        Supplier<byte[]> compiler = () -> new byte[] {7, (byte) runs.incrementAndGet()};
        assertThat(cache.get(List.of("a"), compiler)).containsExactly(7, 1);
        assertThat(cache.get(List.of("a"), compiler)).containsExactly(7, 1);
        try (Stream<Path> files = Files.list(folder)) {
            Files.write(files.findFirst().orElseThrow(), new byte[3]);
        }
        assertThat(cache.get(List.of("a"), compiler)).containsExactly(7, 2);
        assertThat(cache.get(List.of("b"), compiler)).containsExactly(7, 3);
    }
}
