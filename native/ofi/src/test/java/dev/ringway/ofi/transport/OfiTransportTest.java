package dev.ringway.ofi.transport;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.ringway.Buffer;
import dev.ringway.CollectiveException;
import dev.ringway.Group;
import dev.ringway.GroupConfig;
import dev.ringway.ReduceOp;
import dev.ringway.harness.Child;
import dev.ringway.harness.Ranks;
import dev.ringway.harness.Tools;
import dev.ringway.harness.WindowContract;
import dev.ringway.internal.memory.HostBuffer;
import dev.ringway.internal.spi.InternalGroup;
import dev.ringway.internal.spi.Lane;
import dev.ringway.internal.spi.Transport;
import dev.ringway.internal.support.Uninterruptibles;
import dev.ringway.internal.support.Variables;
import dev.ringway.ofi.SystemLibfabric;
import dev.ringway.ofi.binding.Card;
import dev.ringway.ofi.binding.Cards;
import dev.ringway.ofi.binding.Fabric;
import dev.ringway.ofi.binding.Memory;
import dev.ringway.ofi.connection.Endpoint;
import dev.ringway.ofi.connection.Timeouts;
import dev.ringway.testkit.Conformance;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OfiTransportTest {
    private static final Map<String, String> OFI = Map.of("RINGWAY_TRANSPORT", "ofi", "RINGWAY_INTERFACE", "lo");

    @BeforeAll
    static void load() {
        SystemLibfabric.require();
    }

    private static Map<String, String> variables(String release, String provider) {
        Map<String, String> variables = new HashMap<>(OFI);
        variables.put("RINGWAY_OFI_PROVIDER", provider);
        variables.put(
                "RINGWAY_LIBRARY_PATH",
                release.equals("2.") ? Tools.prefix("mpich").resolve("lib").toString() : "");
        return variables;
    }

    private static GroupConfig config() {
        return GroupConfig.fromEnvironment().withTransports("ofi").withInterface("lo");
    }

    /** One rank of the conformance suite, which first says what it runs on. */
    static final class Conformer {
        public static void main(String[] arguments) {
            System.out.println(new OfiInfo().describe(new Variables(System.getenv())));
            Conformance.main(arguments);
            Group.run(WindowContract::check);
        }
    }

    @ParameterizedTest
    @CsvSource({"1.17, tcp;ofi_rxm, '', '', 2", "2., tcp, lo+lo, write, 3", "2., shm, '', '', 2"})
    void conforms(String release, String provider, String devices, String protocol, int size) {
        Map<String, String> variables = variables(release, provider);
        variables.put("RINGWAY_OFI_DEVICES", devices);
        variables.put("RINGWAY_OFI_PROTOCOL", protocol);
        assertThat(Ranks.run(size, variables, Conformer.class)).allSatisfy(output -> {
            assertThat(output).contains(" passed ").containsPattern("(?m)^" + provider + " .*<- chosen");
            Tools.require(output.contains("libfabric " + release), "the suite passed, but not on libfabric " + release);
        });
    }

    /** Has 40 ranks, as threads, each send a block straight to every other. */
    static final class Crowd {
        public static void main(String[] arguments) {
            int size = 40;
            int block = 3000;
            Group.runLocal(size, GroupConfig.fromEnvironment().with("RINGWAY_ALGORITHM", "allToAll=direct"), world -> {
                int[] sent = IntStream.range(0, size * block)
                        .map(i -> i * size + world.rank())
                        .toArray();
                int[] received = new int[sent.length];
                world.allToAll(Buffer.of(sent), Buffer.of(received));
                for (int i = 0; i < received.length; i++) {
                    if (received[i] != (world.rank() * block + i % block) * size + i / block) {
                        throw new AssertionError("element " + i + " of rank " + world.rank() + " is " + received[i]);
                    }
                }
                System.out.println("right over " + InternalGroup.of(world).transports());
            });
        }
    }

    @Test
    void fortyRanksExchangeBlocks() {
        List<String> command = Child.java(List.of("-XX:TieredStopAtLevel=1"), Crowd.class);
        assertThat(Child.run(command, variables("2.", "tcp")).lines())
                .hasSize(40)
                .containsOnly("right over [ofi]");
    }

    @ParameterizedTest
    @CsvSource({"TCP, 65536", "EFA, 65472"})
    void aFrameWithItsStampCostsEfaNoRoundTrip(Fabric fabric, long frameBytes) {
        Variables variables = new Variables(variables("1.17", "tcp"));
        List<Card> loopback = Cards.outward(Cards.ofChosenProvider(variables), variables);
        try (Endpoint endpoint = Endpoint.open(loopback, Memory.Kind.HOST, Timeouts.of(variables))) {
            OfiLane lane = new OfiLane(endpoint, fabric, 0, () -> {});
            lane.connect(lane.listenerAddress());
            HostBuffer data = (HostBuffer) Buffer.of(new byte[100_000]);
            assertThat(lane.send(1, data, 0, 100_000, Lane.CopyMode.COPY)).isEqualTo(frameBytes);
            lane.close();
        }
    }

    /** Sums until a rank is lost, and then once more without it. */
    static final class Survivor {
        public static void main(String[] arguments) {
            try (Group world = Group.join()) {
                Buffer data = Buffer.of(new float[300_000]);
                world.allReduce(data, ReduceOp.SUM);
                System.out.println("summing");
                CollectiveException failure = catchThrowableOfType(CollectiveException.class, () -> {
                    while (world.size() > 0) {
                        world.allReduce(data, ReduceOp.SUM);
                    }
                });
                try (Group rest = world.shrink()) {
                    System.out.println(failure.reason() + " " + failure.ranks() + ", then "
                            + rest.allReduce(10L + world.rank(), ReduceOp.SUM));
                }
            }
        }
    }

    @Test
    void survivorsNameAKilledRankAndGoOn() {
        try (Ranks ranks = Ranks.start(3, variables("2.", "tcp"), Survivor.class)) {
            ranks.awaitLine("summing");
            ranks.get(1).signal("KILL");
            assertThat(ranks.get(0).finish()).contains("PEER_LOST [1], then 22");
            assertThat(ranks.get(2).finish()).contains("PEER_LOST [1], then 22");
        }
    }

    @Test
    void messagesOutliveTheirSenderAndNoThreadIsLeft() {
        CountDownLatch closed = new CountDownLatch(1);
        long[] sent = LongStream.range(0, 5000).toArray();
        long[] received = new long[sent.length];
        Group.runLocal(2, config(), world -> {
            if (world.rank() == 0) {
                world.send(Buffer.of(sent), 1, 7);
                world.close();
                closed.countDown();
            } else {
                assertThat(Uninterruptibles.await(Duration.ofMinutes(1), closed))
                        .isTrue();
                world.receive(Buffer.of(received), 0, 7);
            }
        });
        assertThat(received).isEqualTo(sent);
        assertThat(Thread.getAllStackTraces().keySet())
                .extracting(Thread::getName)
                .doesNotContain("ringway-ofi");
    }

    @Test
    void aProviderThatIsNotHereIsAnErrorAtOnce() {
        assertThatThrownBy(() -> Group.join(config().with("RINGWAY_OFI_PROVIDER", "efaa")))
                .isInstanceOf(CollectiveException.class)
                .hasMessageContainingAll("RINGWAY_TRANSPORT names ofi", "efaa has no card here");
    }

    @Test
    void theShmProviderIsRefusedToRanksThatShareAProcess() {
        assertThatThrownBy(() -> Group.runLocal(2, config().with("RINGWAY_OFI_PROVIDER", "shm"), Group::barrier))
                .isInstanceOf(CollectiveException.class)
                .hasMessageContaining("two ranks in one process");
    }

    @Test
    void lanesBeyondTheProvidersRoomAreDeclined() {
        List<Transport.PendingLane> lanes = new ArrayList<>();
        try (Transport transport = new OfiTransport(new Variables(Map.of("RINGWAY_OFI_PROVIDER", "shm")))) {
            Transport.Peer peer = new Transport.Peer(1, true, 2);
            assertThat(transport.offer(new Transport.Peer(1, false, 1))).isNull();
            Stream.generate(() -> transport.offer(peer))
                    .limit(1000)
                    .takeWhile(Objects::nonNull)
                    .forEach(lanes::add);
            assertThat(lanes).hasSize((1024 - 128) / OfiLane.RECEIVES);
            lanes.removeLast().cancel();
            lanes.add(requireNonNull(transport.offer(peer)));
            lanes.forEach(Transport.PendingLane::cancel);
        }
    }
}
