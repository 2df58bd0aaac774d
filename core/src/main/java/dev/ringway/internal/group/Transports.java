package dev.ringway.internal.group;

import dev.ringway.internal.launch.Settings;
import dev.ringway.internal.memory.SharedFolder;
import dev.ringway.internal.transport.Transport;
import dev.ringway.internal.transport.TransportProvider;
import dev.ringway.internal.transport.shm.ShmTransport;
import dev.ringway.internal.transport.tcp.TcpTransport;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;

/** Opens the transports of {@code RINGWAY_TRANSPORT}. None holds anything until its first lane. */
final class Transports {
    private Transports() {}

    static List<Transport> open(Settings settings, SharedFolder folder) {
        return settings.transports().stream()
                .map(name -> switch (name) {
                    case "shm" -> new ShmTransport(folder, settings.singleCopy());
                    case "tcp" -> new TcpTransport();
                    default -> find(name).open(settings);
                })
                .toList();
    }

    private static TransportProvider find(String name) {
        List<String> known = new ArrayList<>(List.of("shm", "tcp"));
        for (TransportProvider provider : ServiceLoader.load(TransportProvider.class)) {
            if (provider.name().equals(name)) {
                return provider;
            }
            known.add(provider.name());
        }
        throw new IllegalArgumentException("RINGWAY_TRANSPORT names the unknown transport " + name + "; choose from "
                + String.join(", ", known) + (name.equals("ofi") ? ", or add ringway-ofi to the class path" : ""));
    }
}
