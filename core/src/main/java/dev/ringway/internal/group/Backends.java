package dev.ringway.internal.group;

import dev.ringway.internal.support.Services;
import dev.ringway.spi.BackendProvider;
import java.util.List;
import java.util.ServiceLoader;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds back ends by name. */
public final class Backends {
    private Backends() {}

    /** Returns the back ends on the class path or the module path, beside the engine. */
    static List<BackendProvider> installed() {
        return Services.load(
                BackendProvider.class,
                loader -> ServiceLoader.load(BackendProvider.class, loader),
                "dev.ringway.gpu.internal.provider.Provider$OfNccl",
                "dev.ringway.gpu.internal.provider.Provider$OfRccl",
                "dev.ringway.ucc.UccProvider",
                "dev.ringway.mpi.MpiProvider");
    }

    /** Returns the provider of {@code RINGWAY_BACKEND}, or null for the engine. */
    public static @Nullable BackendProvider find(String name) {
        if (name.equals("auto") || name.equals("engine")) {
            return null;
        }
        List<BackendProvider> installed = installed();
        return installed.stream()
                .filter(provider -> provider.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("RINGWAY_BACKEND=" + name
                        + " names no back end on the class path; " + Services.ADVICE + "; or choose from "
                        + Stream.concat(
                                        Stream.of("auto", "engine"),
                                        installed.stream().map(BackendProvider::name))
                                .toList()));
    }
}
