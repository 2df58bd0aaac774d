package dev.ringway.internal.group;

import dev.ringway.Group;
import dev.ringway.Rendezvous;
import dev.ringway.internal.control.Member;
import dev.ringway.internal.control.Node;
import dev.ringway.internal.launch.Host;
import dev.ringway.internal.launch.Launchers;
import dev.ringway.internal.launch.Placement;
import dev.ringway.internal.launch.Settings;
import dev.ringway.internal.memory.Allocator;
import dev.ringway.internal.memory.SharedFolder;
import dev.ringway.internal.rendezvous.Meeting;
import dev.ringway.internal.transport.Transport;
import dev.ringway.spi.BackendProvider;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Makes the first group of a job. */
public final class Founder {
    private Founder() {}

    public static Group join(
            Map<String, String> environment, @Nullable Rendezvous rendezvous, Consumer<Group> observer) {
        Settings settings = Settings.of(environment);
        Placement placement = Launchers.place(settings.variables(), rendezvous != null);
        BackendProvider provider = Backends.find(settings.backend());
        SharedFolder folder = new SharedFolder(settings.shmFolder());
        List<Transport> transports = Transports.open(settings, folder);
        if (placement.size() == 1) {
            transports.forEach(Transport::close);
            Member alone = Member.of(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), new Host("", ""));
            return new Job(settings, provider, List.of(alone), 0, new Allocator(null), null, () -> {}, observer)
                    .found(1, List.of(0));
        }
        Meeting.Result met;
        try {
            met = Meeting.hold(placement, settings, rendezvous);
        } catch (RuntimeException e) {
            transports.forEach(Transport::close);
            throw e;
        }
        Member own = met.roster().get(placement.rank());
        boolean lends = settings.transports().contains("shm")
                && met.roster().stream().filter(own::sharesHostWith).count() > 1;
        Node node = new Node(met.switchboard(), met.roster(), placement.rank(), settings, transports);
        return new Job(
                        settings,
                        provider,
                        met.roster(),
                        placement.rank(),
                        new Allocator(lends ? folder : null),
                        node,
                        met.venue(),
                        observer)
                .found(met.job(), IntStream.range(0, placement.size()).boxed().toList());
    }
}
