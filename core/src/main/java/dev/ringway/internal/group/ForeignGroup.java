package dev.ringway.internal.group;

import dev.ringway.Group;
import dev.ringway.internal.control.Member;
import dev.ringway.internal.launch.Host;
import dev.ringway.internal.launch.Settings;
import dev.ringway.internal.memory.Allocator;
import dev.ringway.spi.BackendProvider;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.stream.IntStream;

/** Makes a group whose other ranks belong to another framework, so that a library is its only connection to them. */
public final class ForeignGroup {
    private ForeignGroup() {}

    /** Opens the group. The provider meets the other ranks by its own means, as the context's {@code allGather} cannot. */
    public static Group open(
            Settings settings, int rank, int size, int localRank, int localSize, BackendProvider provider) {
        Member alone = Member.of(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), new Host("", ""));
        return new Job(settings, provider, List.of(alone), 0, new Allocator(null), null, () -> {}, _ -> {})
                .openForeign(new Seat(
                        1,
                        IntStream.range(0, size).boxed().toList(),
                        rank,
                        localRank,
                        localSize,
                        localRank,
                        new Recorder(),
                        null));
    }
}
