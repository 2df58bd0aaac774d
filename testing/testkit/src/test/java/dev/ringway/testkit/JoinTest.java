package dev.ringway.testkit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.Group;
import dev.ringway.GroupConfig;
import dev.ringway.ReduceOp;
import dev.ringway.harness.Child;
import dev.ringway.harness.Ranks;
import dev.ringway.harness.Tools;
import dev.ringway.internal.bootstrap.store.StoreServer;
import dev.ringway.internal.support.Addresses;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JoinTest {
    private final int port = Local.freePort();
    private final GroupConfig job = Local.CONFIG.withMaster("127.0.0.1", port).withToken("secret");

    /** Joins on a thread of its own, and gives the sum of the ranks. */
    private static CompletableFuture<Long> sum(GroupConfig config) {
        return Local.start(() -> {
            try (Group group = Group.join(config)) {
                return group.allReduce(group.rank(), ReduceOp.SUM);
            }
        });
    }

    private static CollectiveException failureOf(CompletableFuture<Long> rank) {
        return (CollectiveException)
                catchThrowableOfType(CompletionException.class, rank::join).getCause();
    }

    @ParameterizedTest
    @ValueSource(strings = {"localhost", "127.0.1.1", "::1", "[::1]"})
    void ranksMeetInAnyOrderAndAgain(String address) {
        Tools.require(!address.contains(":") || Files.exists(Path.of("/proc/net/if_inet6")), "this host has no IPv6");
        List<CompletableFuture<Long>> ranks = IntStream.of(2, 1, 0)
                .mapToObj(rank -> {
                    GroupConfig config = job.withMaster(address, port).withRank(rank, 3);
                    Local.sleep(50);
                    return sum(config).thenCompose(first -> sum(config).thenApply(second -> first + second));
                })
                .toList();
        assertThat(ranks).allMatch(rank -> rank.join() == 6);
    }

    @Test
    void aNameMayResolveLateAndOneRankMayHaveOnlyIpv4(@TempDir Path folder) throws IOException {
        Path hosts = Files.createFile(folder.resolve("hosts"));
        List<String> options = List.of(
                "-Djava.net.preferIPv4Stack=true",
                "-Djdk.net.hosts.file=" + hosts,
                "-Djava.security.properties="
                        + Files.writeString(folder.resolve("security"), "networkaddress.cache.negative.ttl=0"));
        Map<String, String> variables = Map.of("MASTER_ADDR", "head", "RINGWAY_WARN_AFTER", "100ms");
        try (Ranks ranks = new Ranks(
                2,
                rank -> Child.java(rank == 1 ? options : List.of(), LauncherTest.Hello.class),
                rank -> rank == 1 ? variables : Map.of())) {
            ranks.get(1).awaitLine("the name is unknown");
            Files.writeString(hosts, "::1 head\n127.0.0.1 head\n");
            assertThat(ranks.finish()).allMatch(output -> output.endsWith("has 1"));
        }
    }

    @Test
    void ranksThatCannotSeeEachOthersMemoryUseTcp() {
        List<String> container = List.of("unshare", "--pid", "--fork", "--kill-child", "--mount-proc");
        Tools.requireWorking(
                Stream.concat(container.stream(), Stream.of("true")).toArray(String[]::new));
        List<String> command = Stream.concat(
                        container.stream(), Child.java(List.of(), LauncherTest.Hello.class).stream())
                .toList();
        try (Ranks ranks = new Ranks(2, _ -> command, _ -> Map.of("RINGWAY_HOST_ID", "same"))) {
            assertThat(ranks.finish()).containsExactly("rank 0 is 0 of 2 and has 1", "rank 1 is 1 of 2 and has 1");
        }
    }

    @Test
    void twentyJobsShareAHost() {
        AtomicInteger sums = new AtomicInteger();
        try (ExecutorService jobs = Executors.newVirtualThreadPerTaskExecutor()) {
            IntStream.range(0, 20)
                    .forEach(_ -> jobs.execute(() ->
                            Local.run(2, group -> sums.addAndGet((int) group.allReduce(1, ReduceOp.SUM)))));
        }
        assertThat(sums).hasValue(80);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aDuplicateRankFailsBothClaimants(int duplicate) {
        CompletableFuture<Long> first = sum(job.withRank(0, 3));
        Local.sleep(1000);
        List<CompletableFuture<Long>> ranks = List.of(first, sum(job.withRank(1, 3)), sum(job.withRank(duplicate, 3)));
        assertThat(ranks)
                .allSatisfy(rank -> assertThat(failureOf(rank)).hasMessageContaining("duplicate rank " + duplicate));
    }

    @Test
    void differingSizesAndSettingsFailAtOnce() {
        assertThat(List.of(sum(job.withRank(0, 2)), sum(job.withRank(1, 3))))
                .allSatisfy(
                        rank -> assertThat(failureOf(rank)).hasMessageContainingAll("WORLD_SIZE=2", "WORLD_SIZE=3"));
        assertThat(List.of(sum(job.withRank(0, 2)), sum(job.withRank(1, 2).withReproducible(true))))
                .allSatisfy(rank -> assertThat(failureOf(rank)).hasMessageContaining("RINGWAY_REPRODUCIBLE=true"));
    }

    @Test
    void aTimeOutListsWhoNeverCame() {
        GroupConfig brief = job.withTimeout(Duration.ofSeconds(3));
        assertThat(List.of(sum(brief.withRank(0, 5)), sum(brief.withRank(2, 5))))
                .allSatisfy(rank -> {
                    assertThat(failureOf(rank).reason()).isEqualTo(Reason.TIMEOUT);
                    assertThat(failureOf(rank).ranks()).containsExactly(1, 3, 4);
                });
        assertThat(failureOf(sum(brief.withTimeout(Duration.ofMillis(200)).withRank(1, 2)))
                        .ranks())
                .containsExactly(0);
    }

    @Test
    void anotherProtocolVersionFailsAtOnce() throws IOException {
        try (ServerSocket newer = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            CompletableFuture<Long> rank = sum(job.withRank(1, 2));
            try (Socket socket = newer.accept()) {
                socket.getOutputStream()
                        .write(ByteBuffer.allocate(32)
                                .put("RWAY".getBytes(US_ASCII))
                                .putInt(99)
                                .array());
                assertThat(failureOf(rank)).hasMessageContaining("protocol version 99");
            }
        }
    }

    @Test
    void aStaleInvitationIsPassedOver() throws IOException {
        try (StoreServer reused = new StoreServer(InetAddress.getLoopbackAddress(), port, "secret", false)) {
            assertThat(failureOf(sum(job.withTimeout(Duration.ofMillis(500)).withRank(0, 2)))
                            .reason())
                    .isEqualTo(Reason.TIMEOUT);
            CompletableFuture<Long> early = sum(job.withRank(1, 2));
            Local.sleep(300);
            assertThat(sum(job.withRank(0, 2)).join() + early.join()).isEqualTo(2);
            assertThat(reused.address().getPort()).isEqualTo(port);
        }
    }

    @Test
    void strangersDoALocalJobNoHarm() throws IOException {
        try (Ranks ranks = Ranks.start(
                2, Map.of("MASTER_PORT", Integer.toString(port), "RINGWAY_TOKEN", "secret"), Worker.class, "fail")) {
            ranks.awaitLine("working");
            List<String> listeners = Child.run("ss", "-Hltnp")
                    .lines()
                    .filter(line -> line.contains("pid=" + ranks.get(0).handle().pid() + ","))
                    .map(line -> line.split("\\s+", -1)[3])
                    .toList();
            assertThat(listeners).hasSize(2).allMatch(address -> address.startsWith("127.0.0.1:"));
            List<Socket> sockets = new ArrayList<>();
            for (String address : listeners) {
                for (String text : List.of(
                        "",
                        "GET /healthz HTTP/1.1\r\n\r\n",
                        "\u00ff".repeat(64),
                        "RWAY" + "\u007f".repeat(200),
                        "\0")) {
                    sockets.add(new Socket(
                            InetAddress.getLoopbackAddress(),
                            Addresses.parse(address, 1).getPort()));
                    sockets.getLast().getOutputStream().write(text.getBytes(ISO_8859_1));
                }
            }
            assertThat(failureOf(sum(job.withToken("guess").withRank(1, 2))))
                    .hasMessageContaining("set RINGWAY_TOKEN to the same secret");
            assertThat(failureOf(sum(job.withRank(1, 2)))).hasMessageContaining("already has its 2 ranks");
            assertThat(failureOf(sum(job.withRank(0, 2)))).hasMessageContaining("its own MASTER_PORT");
            ranks.get(0).tell("stop");
            assertThat(ranks.finish()).allMatch(output -> output.endsWith("finished with 2"));
            for (Socket socket : sockets) {
                socket.close();
            }
        }
    }
}
