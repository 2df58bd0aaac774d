package dev.ringway.ofi;

import dev.ringway.harness.Tools;
import dev.ringway.internal.support.Variables;
import dev.ringway.natives.MissingLibraryException;
import dev.ringway.ofi.binding.Libfabric;
import java.util.Map;

/** Loads the system's libfabric into the JVM of the tests. */
public final class SystemLibfabric {
    private SystemLibfabric() {}

    public static void require() {
        try {
            Libfabric.load(new Variables(Map.of()));
        } catch (MissingLibraryException e) {
            Tools.require(false, e.getMessage());
        }
    }
}
