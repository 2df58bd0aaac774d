package dev.ringway.internal.transport;

import dev.ringway.internal.config.Settings;
import dev.ringway.internal.memory.SharedFolder;
import dev.ringway.internal.spi.Transport;
import dev.ringway.internal.spi.TransportProvider;
import dev.ringway.internal.support.Services;
import dev.ringway.internal.transport.shm.ShmTransport;
import dev.ringway.internal.transport.tcp.TcpTransport;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;

/** Opens the transports of {@code RINGWAY_TRANSPORT}. None holds anything until its first lane. */
public final class Transports {
    private Transports() {}

    public static List<Transport> open(Settings settings, SharedFolder folder) {
        return settings.transports().stream()
                .map(name -> switch (name) {
                    case "shm" -> new ShmTransport(folder, settings.singleCopy() != Settings.SingleCopy.NEVER);
                    case "tcp" -> new TcpTransport();
                    default -> find(name).open(settings.variables());
                })
                .toList();
    }

    private static TransportProvider find(String name) {
        List<String> known = new ArrayList<>(List.of("shm", "tcp"));
        for (TransportProvider provider : Services.load(
                TransportProvider.class,
                loader -> ServiceLoader.load(TransportProvider.class, loader),
                "dev.ringway.ofi.transport.OfiProvider")) {
            if (provider.name().equals(name)) {
                return provider;
            }
            known.add(provider.name());
        }
        throw new IllegalArgumentException("RINGWAY_TRANSPORT names the unknown transport " + name + "; choose from "
                + String.join(", ", known) + (name.equals("ofi") ? ". It is in ringway-ofi: " + Services.ADVICE : ""));
    }
}
