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

/** Tells {@code ringway info} how to switch the plugin on, and what it would make of this machine. */
public final class PluginInfo implements InfoProvider {
    private static final String LIBRARY = "libnccl-net-ringway.so";

    /** Is called by the service loader. */
    public PluginInfo() {}

    @Override
    public SequencedMap<String, String> describe(Variables variables) {
        Path code = Path.of(URI.create(
                getClass().getProtectionDomain().getCodeSource().getLocation().toString()));
        return new LinkedHashMap<>(
                Map.of("plugin", report(requireNonNull(code.getParent()), variables, Machine.LOCAL)));
    }

    static String report(Path folder, Variables variables, Machine machine) {
        if (!Files.exists(folder.resolve(LIBRARY))) {
            return "not usable: " + folder + " has no " + LIBRARY
                    + "\nthe build makes it on Linux if there is a C compiler: install gcc, remove .build and run ringway again";
        }
        List<String> lines = new ArrayList<>(List.of("usable by NCCL 2.17 and the RCCL of ROCm 6.0 or later, with"));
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
            Network network = Network.discover(variables, machine, () -> Vendor.start(variables), lines::add);
            lines.addAll(network.describe(variables));
            network.warnings().forEach(warning -> lines.add("warning: " + warning));
            network.settings(variables).forEach((name, value) -> lines.add("it sets " + name + "=" + value));
            if (variables.has("RINGWAY_TUNER_FILE") && !variables.has("NCCL_TUNER_PLUGIN")) {
                lines.add("warning: RINGWAY_TUNER_FILE is not read unless NCCL_TUNER_PLUGIN=ringway");
            }
            return String.join("\n", lines);
        } catch (FabricException | IllegalArgumentException e) {
            return "not usable: " + e.getMessage();
        }
    }
}
