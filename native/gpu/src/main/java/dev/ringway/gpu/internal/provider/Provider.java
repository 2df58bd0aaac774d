package dev.ringway.gpu.internal.provider;

import dev.ringway.CollectiveException;
import dev.ringway.gpu.Device;
import dev.ringway.gpu.GpuException;
import dev.ringway.gpu.internal.NcclBackend;
import dev.ringway.gpu.internal.Reductions;
import dev.ringway.gpu.internal.binding.NcclLibrary;
import dev.ringway.gpu.internal.communicator.Communicator;
import dev.ringway.internal.spi.DeviceProvider;
import dev.ringway.internal.spi.UnavailableBackend;
import dev.ringway.internal.support.Log;
import dev.ringway.internal.support.Variables;
import dev.ringway.spi.Accelerator;
import dev.ringway.spi.Accelerator.Platform;
import dev.ringway.spi.Backend;
import dev.ringway.spi.BackendContext;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Opens NCCL or RCCL for a group. Under {@code auto}, ranks that cannot all use it stage their buffers instead. */
public abstract sealed class Provider implements DeviceProvider {
    private static final Set<String> WARNED = ConcurrentHashMap.newKeySet();

    private final Platform platform;

    private Provider(Platform platform) {
        this.platform = platform;
    }

    /** The back end {@code nccl}. */
    public static final class OfNccl extends Provider {
        public OfNccl() {
            super(Platform.CUDA);
        }
    }

    /** The back end {@code rccl}. */
    public static final class OfRccl extends Provider {
        public OfRccl() {
            super(Platform.HIP);
        }
    }

    @Override
    public String name() {
        return NcclLibrary.titleOf(platform).toLowerCase(Locale.ROOT);
    }

    @Override
    public @Nullable Accelerator deviceOf(int localRank, Map<String, String> settings) {
        try {
            List<Device> all = Device.all(settings);
            return all.get(localRank % all.size());
        } catch (GpuException none) {
            return null;
        }
    }

    @Override
    public Backend open(BackendContext context) {
        RankCapabilities capabilities = RankCapabilities.take(platform, context);
        CollectiveException conflict = capabilities.conflict(NcclLibrary.titleOf(platform));
        if (conflict == null) {
            return backendOf(new Derivation(context, capabilities.closing()).open(), capabilities);
        }
        if (name().equalsIgnoreCase(new Variables(context.settings()).get("RINGWAY_BACKEND"))) {
            throw conflict;
        }
        warnOnce(
                context,
                "device buffers go through host memory, which is slower, because " + conflict.getMessage()
                        + "\nRINGWAY_BACKEND=engine chooses that without this warning.");
        return new UnavailableBackend();
    }

    static void warnOnce(BackendContext context, String warning) {
        if (context.rank() == 0 && WARNED.add(warning)) {
            Log.warn(warning);
        }
    }

    static NcclBackend backendOf(Communicator communicator, RankCapabilities capabilities) {
        boolean reproducible =
                new Variables(communicator.context.settings()).parse("RINGWAY_REPRODUCIBLE", "false", Variables::flag);
        return NcclBackend.of(
                communicator, new Reductions(capabilities.hasFloat8(), reproducible), capabilities.canCompile(), false);
    }
}
