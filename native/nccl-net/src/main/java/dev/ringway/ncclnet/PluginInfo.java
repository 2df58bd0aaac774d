package dev.ringway.ncclnet;

import static java.util.Objects.requireNonNull;

import dev.ringway.internal.spi.InfoProvider;
import dev.ringway.internal.support.Variables;
import dev.ringway.natives.MissingLibraryException;
import dev.ringway.ofi.binding.FabricException;
import dev.ringway.ofi.binding.Libfabric;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;

/** Tells {@code ringway info} which devices the plugin would offer, and how to switch it on. */
public final class PluginInfo implements InfoProvider {
    private static final String LIBRARY = "libnccl-net-ringway.so";

    /** Is called by the service loader. */
    public PluginInfo() {}

    @Override
    public SequencedMap<String, String> describe(Variables variables) {
        Path code = Path.of(URI.create(
                getClass().getProtectionDomain().getCodeSource().getLocation().toString()));
        return new LinkedHashMap<>(Map.of("plugin", report(requireNonNull(code.getParent()), variables)));
    }

    static String report(Path folder, Variables variables) {
        if (!Files.exists(folder.resolve(LIBRARY))) {
            return "not usable: " + folder + " has no " + LIBRARY
                    + "\nthe build makes it on Linux if there is a C compiler: install gcc, remove .build and run ringway again";
        }
        List<String> lines = new ArrayList<>(List.of("usable by NCCL 2.20 and RCCL 6.2 or later, with"));
        String quoted = "'" + folder.toString().replace("'", "'\\''") + "'";
        lines.add("  export LD_LIBRARY_PATH=" + quoted + "${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}");
        lines.add("  export NCCL_NET_PLUGIN=ringway");
        lines.add("  export NCCL_NET=Ringway   # optional: fail rather than fall back to another network");
        try {
            Libfabric.load(variables);
        } catch (MissingLibraryException e) {
            return "not usable: it needs libfabric; see ofi";
        }
        try {
            CardLayout layout = CardLayout.of(variables, lines::add);
            for (int i = 0; i < layout.devices().size(); i++) {
                lines.add(
                        "device " + i + ": " + layout.describe(layout.devices().get(i)));
            }
            return String.join("\n", lines);
        } catch (FabricException | IllegalArgumentException e) {
            return "not usable: " + e.getMessage();
        }
    }
}
