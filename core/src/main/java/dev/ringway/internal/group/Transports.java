package dev.ringway.internal.group;

import dev.ringway.internal.launch.Settings;
import dev.ringway.internal.memory.SharedFolder;
import dev.ringway.internal.transport.Transport;
import dev.ringway.internal.transport.shm.ShmTransport;
import dev.ringway.internal.transport.tcp.TcpTransport;
import java.util.List;

/** Opens the transports of {@code RINGWAY_TRANSPORT}. */
final class Transports {
    private Transports() {}

    static List<Transport> open(Settings settings, SharedFolder folder) {
        return settings.transports().stream().map(name -> open(name, folder)).toList();
    }

    private static Transport open(String name, SharedFolder folder) {
        return switch (name) {
            case "shm" -> new ShmTransport(folder);
            case "tcp" -> new TcpTransport();
            default ->
                throw new IllegalArgumentException(
                        "RINGWAY_TRANSPORT names the unknown transport " + name + "; choose from shm and tcp");
        };
    }
}
