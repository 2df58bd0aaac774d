package dev.ringway.testkit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.ringway.Group;
import dev.ringway.GroupConfig;
import dev.ringway.harness.Child;
import dev.ringway.harness.Ranks;
import dev.ringway.harness.Tools;
import dev.ringway.internal.engine.algorithm.Algorithms;
import dev.ringway.internal.engine.plan.Algorithm;
import dev.ringway.spi.Operation;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Three hosts, as network namespaces on a bridge of their own. Each also has the same docker0 address. */
class NamespaceTest {
    private static final String PREFIX = "ringway-" + ProcessHandle.current().pid() + "-";
    private static final int[] HOST_OF_RANK = {0, 1, 0, 2, 0, 1};

    @BeforeEach
    void connectHosts() {
        Tools.requireWorking("ip", "netns", "add", PREFIX + "switch");
        shell("switch", "ip link add br0 type bridge && ip link set br0 up");
        for (int host = 0; host < 3; host++) {
            Child.run("ip", "netns", "add", PREFIX + host);
            shell(
                    "switch",
                    "ip link add port%d type veth peer name eth0 netns %s && ip link set port%d master br0 up"
                            .formatted(host, PREFIX + host, host));
            shell(host, """
                    ip link set lo up && ip link add docker0 type bridge && ip addr add 172.17.0.1/16 dev docker0 && ip link set docker0 up &&
                    ip addr add 10.77.0.%d/24 dev eth0 && ip addr add fd77::%d/64 dev eth0 nodad && ip link set eth0 up""".formatted(host + 1, host + 1));
        }
    }

    @AfterEach
    void removeHosts() {
        Stream.of("switch", 0, 1, 2)
                .filter(name -> Files.exists(Path.of("/run/netns", PREFIX + name)))
                .forEach(name -> Child.run("ip", "netns", "delete", PREFIX + name));
    }

    private static void shell(Object host, String script) {
        Child.run("ip", "netns", "exec", PREFIX + host, "sh", "-c", script);
    }

    /** Starts ranks. On rank 0's own host, its name resolves to 127.0.1.1, as it does on Debian. */
    private static Ranks start(int size, String master, Map<String, String> more, Class<?> main, String... arguments) {
        return new Ranks(
                size,
                rank -> Stream.concat(
                                Stream.of("ip", "netns", "exec", PREFIX + HOST_OF_RANK[rank]),
                                Child.java(
                                        List.of(
                                                "-XX:TieredStopAtLevel=1",
                                                "-Dringway.full=" + Tools.FULL,
                                                "-Djdk.net.hosts.file="
                                                        + hostsFile(
                                                                HOST_OF_RANK[rank] == 0 ? "127.0.1.1" : "10.77.0.1")),
                                        main,
                                        arguments)
                                        .stream())
                        .toList(),
                _ -> {
                    Map<String, String> variables = new HashMap<>(more);
                    variables.putAll(Map.of("MASTER_ADDR", master, "MASTER_PORT", "29500"));
                    return variables;
                });
    }

    private static Path hostsFile(String address) {
        try {
            return Files.writeString(Files.createTempFile(Path.of("target"), "hosts", ""), address + " head\n")
                    .toAbsolutePath();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * Passes a known text between hosts in a collective, in a message and in a failure, which a control link carries.
     */
    static final class Secret {
        static final String TEXT = "a known payload";

        public static void main(String[] arguments) {
            try (Group group = Group.join()) {
                byte[] bytes = group.broadcastBytes((TEXT + " 1").getBytes(UTF_8), 0);
                if (group.rank() == 0) {
                    group.sendBytes((TEXT + " 2").getBytes(UTF_8), 1, 0);
                    System.out.println(catchThrowable(group::barrier).getMessage());
                } else {
                    System.out.println(new String(bytes, UTF_8) + ", "
                            + new String(group.receiveBytes(0, 0).bytes(), UTF_8));
                    group.abort(new IllegalStateException(TEXT + " 3"));
                }
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCaptureShowsWhatRanksExchangeOnlyWithoutTls(boolean tls, @TempDir Path folder) throws IOException {
        Path file = folder.resolve("capture");
        List<String> capture = List.of(
                "ip",
                "netns",
                "exec",
                PREFIX + "switch",
                "tcpdump",
                "-i",
                "port1",
                "--immediate-mode",
                "-U",
                "-Z",
                "root",
                "-w",
                file.toString());
        try (Child tcpdump = new Child(capture, Map.of())) {
            tcpdump.awaitLine("listening on");
            try (Ranks ranks = start(2, "10.77.0.1", Map.of("RINGWAY_TLS", "" + tls), Secret.class)) {
                assertThat(String.join("\n", ranks.finish()))
                        .contains(Secret.TEXT + " 1", Secret.TEXT + " 2", Secret.TEXT + " 3");
            }
            tcpdump.signal("TERM");
            tcpdump.awaitExit();
        }
        String packets = Files.readString(file, ISO_8859_1);
        assertThat(packets).hasSizeGreaterThan(3000);
        assertThat(Stream.of(Secret.TEXT + " 1", Secret.TEXT + " 2", Secret.TEXT + " 3", "/ringway/invitation", "RWAY")
                        .map(packets::contains))
                .containsOnly(!tls);
    }

    static final class Everything {
        public static void main(String[] arguments) {
            try (Group group = Group.join()) {
                Conformance suite = Conformance.standard();
                (Tools.FULL ? suite : suite.only(Set.of(Operation.ALL_REDUCE))).check(group);
                System.out.println(group.localRank() + " of " + group.localSize());
            }
            for (Algorithm algorithm : Algorithms.of(Operation.ALL_REDUCE)) {
                if (Tools.FULL && algorithm.name().startsWith("hierarchical")) {
                    try (Group group = Group.join(GroupConfig.fromEnvironment().withAlgorithm(algorithm.name()))) {
                        Conformance.standard()
                                .only(Set.of(Operation.ALL_REDUCE))
                                .check(group);
                    }
                }
            }
        }
    }

    @Test
    void conformsAcrossUnevenHosts() {
        try (Ranks ranks = start(6, "head", Map.of(), Everything.class)) {
            assertThat(ranks.finish()).containsExactly("0 of 3", "0 of 2", "1 of 3", "0 of 1", "2 of 3", "1 of 2");
        }
    }

    @Test
    void aPartitionEndsInAnExceptionEverywhereAndOnlyTheMajorityCarriesOn() throws IOException {
        try (Ranks ranks = start(5, "[fd77::1]", Map.of("RINGWAY_LIVENESS", "4s"), Worker.class, "shrink")) {
            ranks.awaitLine("working");
            shell(
                    0,
                    "nft 'add table inet cut; add chain inet cut in { type filter hook input priority 0; }; add rule inet cut in iif eth0 drop;"
                            + " add chain inet cut out { type filter hook output priority 0; }; add rule inet cut out oif eth0 drop'");
            ranks.awaitLine("failed PEER_LOST");
            IntStream.of(1, 3)
                    .forEach(rank -> assertThat(ranks.get(rank).finish())
                            .contains("refused")
                            .doesNotContain("working with 2"));
            ranks.get(0).awaitLine("working with 3");
            ranks.get(0).tell("stop");
            IntStream.of(0, 2, 4)
                    .forEach(rank -> assertThat(ranks.get(rank).finish()).endsWith("finished with 3"));
        }
    }
}
