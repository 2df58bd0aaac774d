package dev.ringway.natives;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ringway.harness.Probe;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LayoutsTest {
    @TempDir
    Path folder;

    @Test
    void matchTheSystemHeaders() {
        Struct time = new Struct("i tm_sec", "i tm_min", "i[6] tm_hour", "i tm_isdst", "l tm_gmtoff", "p tm_zone");
        Probe probe = new Probe(List.of("-D_GNU_SOURCE"), "dlfcn.h", "link.h", "signal.h", "time.h")
                .value("RTLD_LAZY", DynamicLinker.LAZY)
                .value("RTLD_NOLOAD", DynamicLinker.NO_LOAD)
                .value("RTLD_GLOBAL", DynamicLinker.GLOBAL)
                .value("RTLD_DI_LINKMAP", DynamicLinker.INFO_LINK_MAP)
                .offset("struct link_map", "l_name", DynamicLinker.LINK_MAP_NAME)
                .size("struct sigaction", Signals.ACTION_BYTES)
                .struct("struct tm", time.size(), time.offsets());
        Iterator<Integer> kept = Signals.KEPT.iterator();
        for (String name : "HUP INT QUIT ILL TRAP ABRT BUS FPE SEGV USR2 PIPE TERM XFSZ".split(" ", -1)) {
            probe.value("SIG" + name, kept.next());
        }
        probe.check(folder);
    }

    @Test
    void aWrongNumberFailsTheProbe() {
        assertThatThrownBy(() -> new Probe(List.of()).size("long", 4).check(folder))
                .hasMessage("sizeof(long) is 8 in C and 4 in Java");
    }
}
