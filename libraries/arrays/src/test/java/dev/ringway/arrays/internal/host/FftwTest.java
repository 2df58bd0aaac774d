package dev.ringway.arrays.internal.host;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.harness.Probe;
import dev.ringway.harness.Tools;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FftwTest {
    @Test
    void theInstalledFftwIsUsedAndHasTheBindingsNumbers(@TempDir Path folder) {
        Tools.requireWorking("dpkg-query", "--status", "libfftw3-dev");

        assertThat(Fftw.isAvailable()).isTrue();
        new Probe(List.of(), "fftw3.h")
                .value("FFTW_FORWARD", Fftw.FORWARD)
                .value("FFTW_BACKWARD", Fftw.BACKWARD)
                .value("FFTW_DESTROY_INPUT", Fftw.DESTROY_INPUT)
                .value("FFTW_ESTIMATE", Fftw.ESTIMATE)
                .size("fftw_iodim64", 24)
                .offset("fftw_iodim64", "is", 8)
                .offset("fftw_iodim64", "os", 16)
                .check(folder);
    }
}
