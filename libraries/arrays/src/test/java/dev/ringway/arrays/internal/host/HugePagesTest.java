package dev.ringway.arrays.internal.host;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.harness.Probe;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HugePagesTest {
    @Test
    void theMemoryIsAlignedAndZeroEachTime(@TempDir Path folder) {
        byte[] zeros = new byte[5_000_001];
        for (int i = 0; i < 3; i++) {
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment memory = HugePages.allocate(zeros.length, arena);

                assertThat(memory.address() % HugePages.PAGE_BYTES).isZero();
                assertThat(memory.mismatch(MemorySegment.ofArray(zeros))).isEqualTo(-1);
                memory.fill((byte) 1);
            }
        }
        new Probe(List.of(), "sys/mman.h")
                .value("MADV_HUGEPAGE", HugePages.MADV_HUGEPAGE)
                .check(folder);
    }
}
