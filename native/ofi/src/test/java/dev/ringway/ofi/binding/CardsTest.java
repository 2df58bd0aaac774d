package dev.ringway.ofi.binding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ringway.internal.support.Variables;
import dev.ringway.ofi.SystemLibfabric;
import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class CardsTest {
    @BeforeAll
    static void load() {
        SystemLibfabric.require();
    }

    private static List<Card> cardsOf(String provider) {
        return Cards.ofChosenProvider(new Variables(Map.of("RINGWAY_OFI_PROVIDER", provider)));
    }

    private static List<List<Card>> devices(String text) {
        return Cards.named(cardsOf("tcp"), new Variables(Map.of("RINGWAY_OFI_DEVICES", text)));
    }

    @Test
    void listsEachCardOnceAndByItsIpv4Address() {
        assertThat(cardsOf("tcp").stream().filter(Card::isLoopback))
                .singleElement()
                .satisfies(card -> assertThat(card.address()).isEqualTo(InetAddress.ofLiteral("127.0.0.1")));
    }

    @Test
    void choosesAProviderThatLeavesTheHostUnlessAsked() {
        assertThat(cardsOf("").getFirst().provider()).doesNotContain("shm", "rxd", "sockets");
        assertThat(cardsOf("shm").getFirst().provider()).isEqualTo("shm");
    }

    @Test
    void saysWhichProvidersThereAre() {
        assertThatThrownBy(() -> cardsOf("efaa"))
                .isInstanceOf(FabricException.class)
                .hasMessageContainingAll("RINGWAY_OFI_PROVIDER=efaa has no card here", "tcp", "shm");
    }

    @Test
    void readsDevicesAndTheirRails() {
        assertThat(devices("lo, lo+lo")).extracting(List::size).containsExactly(1, 2);
        assertThat(devices("")).isEmpty();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> devices("lo+mlx5_9"))
                .withMessageContainingAll("RINGWAY_OFI_DEVICES", "mlx5_9", "lo (tcp");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> devices("lo" + "+lo".repeat(8)))
                .withMessageContaining("at most 8 rails");
    }

    @Test
    void readsTheProtocolAsPeopleTypeIt() {
        Function<String, Optional<Protocol>> read =
                text -> Protocol.requested(new Variables(Map.of("RINGWAY_OFI_PROTOCOL", text)));
        assertThat(read.apply(" RDMA\r")).contains(Protocol.WRITE);
        assertThat(read.apply("\"Tagged\"")).contains(Protocol.TAGGED);
        assertThat(read.apply("")).isEmpty();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> read.apply("read"))
                .withMessageContainingAll("RINGWAY_OFI_PROTOCOL=read", "auto, tagged or write");
    }

    @Test
    void narrowsInterfacesToTheOneAskedFor() {
        assertThat(Cards.outward(cardsOf("tcp"), new Variables(Map.of("RINGWAY_INTERFACE", "127.0.0.1"))))
                .extracting(Card::name)
                .containsExactly("lo");
    }
}
