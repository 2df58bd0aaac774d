package dev.ringway.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ringway.Buffer;
import dev.ringway.CollectiveException;
import dev.ringway.Group;
import dev.ringway.GroupConfig;
import dev.ringway.ReduceOp;
import dev.ringway.Rendezvous;
import dev.ringway.harness.Child;
import dev.ringway.harness.Ranks;
import dev.ringway.harness.Tools;
import dev.ringway.internal.bootstrap.JobInspector;
import dev.ringway.internal.bootstrap.LauncherSupport;
import dev.ringway.internal.bootstrap.rendezvous.Invitation;
import dev.ringway.internal.bootstrap.store.StoreClient;
import dev.ringway.internal.bootstrap.store.StoreServer;
import dev.ringway.internal.health.control.ControlServer;
import dev.ringway.internal.support.Backoff;
import dev.ringway.internal.support.Deadline;
import dev.ringway.internal.support.Variables;
import dev.ringway.internal.support.net.Credentials;
import dev.ringway.internal.support.tls.Tls;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.Function;
import java.util.stream.IntStream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TlsTest {
    private static final String PASSWORD = "pass word";

    @TempDir
    static Path folder;

    private final int port = Local.freePort();
    private final GroupConfig job =
            Local.CONFIG.withMaster("127.0.0.1", port).withToken("secret").withTransports("tcp");

    private static Path keyStore(String name) {
        Path file = folder.resolve(name + ".p12");
        if (!Files.exists(file)) {
            Child.run(
                    Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                    "-J-XX:TieredStopAtLevel=1",
                    "-genkeypair",
                    "-keyalg",
                    "EC",
                    "-dname",
                    "CN=" + name,
                    "-keystore",
                    file.toString(),
                    "-storepass",
                    PASSWORD);
        }
        return file;
    }

    private static CompletableFuture<Long> sum(GroupConfig config, int rank) {
        return Local.start(() -> {
            try (Group group = Group.join(config.withRank(rank, 2))) {
                return group.allReduce(rank + 1, ReduceOp.SUM);
            }
        });
    }

    @Test
    @Tag("long")
    void theConformanceSuitePassesWhileKeysAreRenewed() throws IOException {
        Path limits =
                Files.writeString(folder.resolve("security"), "jdk.tls.keyLimits=AES/GCM/NoPadding KeyUpdate 2^21");
        List<String> command = Child.java(List.of("-Djava.security.properties=" + limits), Conformance.class);
        try (Ranks ranks = new Ranks(
                Tools.FULL ? 3 : 2, _ -> command, _ -> Map.of("RINGWAY_TRANSPORT", "tcp", "RINGWAY_TLS", "true"))) {
            assertThat(ranks.finish()).allMatch(output -> output.contains("passed") && !output.contains("WARNING"));
        }
    }

    @Test
    void theStoreLateRanksAndStatusUseIt() throws IOException {
        GroupConfig secure = job.withTls(true);
        CountDownLatch asked = new CountDownLatch(1);
        Function<GroupConfig, CompletableFuture<Integer>> member = config -> Local.start(() -> {
            try (Group group = GrowTest.growTo(Group.join(config), 2)) {
                asked.await();
                return group.size();
            }
        });
        var founder = member.apply(secure.withRank(0, 1));
        var late = member.apply(secure.withLate(true));
        List<InetSocketAddress> master = LauncherSupport.parseMaster("127.0.0.1:" + port);
        assertThat(Backoff.await(Duration.ofMinutes(1), () -> {
                    try {
                        return JobInspector.ask(master, secure.settings(), JobInspector.Question.WHERE)
                                .text()
                                .contains("grew from 1 to 2");
                    } catch (IOException notYet) {
                        return false;
                    }
                }))
                .isTrue();
        assertThatIOException()
                .isThrownBy(() -> JobInspector.ask(master, job.settings(), JobInspector.Question.WHERE))
                .withMessageContaining("it has RINGWAY_TLS=true");
        asked.countDown();
        assertThat(List.of(founder.join(), late.join())).containsOnly(2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void ranksThatDisagreeAreToldSoAndNeverFallBack(boolean rankZeroUsesTls) {
        try (Local.Warnings warnings = new Local.Warnings()) {
            var zero = sum(job.withTls(rankZeroUsesTls), 0);
            assertThatThrownBy(sum(job.withTls(!rankZeroUsesTls), 1)::join)
                    .hasMessageContainingAll(
                            "MISMATCH",
                            "it has RINGWAY_TLS=" + rankZeroUsesTls + " and this process has RINGWAY_TLS="
                                    + !rankZeroUsesTls);
            assertThat(warnings.lines).anyMatch(line -> line.contains("that has RINGWAY_TLS=" + !rankZeroUsesTls));
            assertThat(sum(job.withTls(rankZeroUsesTls), 1).join()).isEqualTo(3).isEqualTo(zero.join());
        }
    }

    @Test
    void aProgramMaySwitchItOnUnderALauncherThatKnowsNothingOfIt() throws IOException {
        try (StoreServer _ = new StoreServer(InetAddress.getLoopbackAddress(), port, "secret", false)) {
            assertThat(List.of(sum(job.withTls(true), 0), sum(job.withTls(true), 1)))
                    .allMatch(rank -> rank.join() == 3);
        }
    }

    @Test
    void aSitesKeyStoreKeepsOutRanksThatItDoesNotTrust() {
        GroupConfig site = job.withKeyStore(keyStore("site"), PASSWORD);
        var zero = sum(site, 0);
        assertThatThrownBy(sum(job.withKeyStore(keyStore("other"), PASSWORD), 1)::join)
                .hasMessageContainingAll("TLS failed", "KEY_STORE");
        assertThatThrownBy(sum(job.withTls(true), 1)::join).hasMessageContainingAll("TLS failed", "KEY_STORE");
        assertThat(sum(site, 1).join()).isEqualTo(3).isEqualTo(zero.join());
    }

    @Test
    void aClientsCertificateIsCheckedToo() {
        var zero = sum(job.withKeyStore(keyStore("site"), PASSWORD).withTrustStore(keyStore("site")), 0);
        assertThatThrownBy(sum(job.withKeyStore(keyStore("other"), PASSWORD).withTrustStore(keyStore("site")), 1)::join)
                .hasMessageContaining("TLS failed");
        assertThat(sum(job.withKeyStore(keyStore("site"), PASSWORD), 1).join())
                .isEqualTo(3)
                .isEqualTo(zero.join());
    }

    @Test
    void badSettingsAreNamed() throws IOException {
        Map.of(
                        job.withKeyStore(keyStore("site"), "wrong"), "RINGWAY_TLS_PASSWORD opens",
                        job.withKeyStore(folder.resolve("missing"), PASSWORD), "missing",
                        job.withKeyStore(
                                        Files.writeString(folder.resolve("key.pem"), "-----BEGIN PRIVATE KEY-----"),
                                        PASSWORD),
                                "expected a PKCS12 or JKS file",
                        job.withTls(true).withTrustStore(keyStore("site")), "RINGWAY_TLS_KEY_STORE is not",
                        job.withTls(true).with("RINGWAY_STORE", "open"), "contradicts RINGWAY_TLS")
                .forEach((config, words) -> assertThatIllegalArgumentException()
                        .isThrownBy(() -> Group.join(config.withRank(0, 1)))
                        .withMessageContaining(words));
    }

    @Test
    void aRelayThatEndsTlsCannotPassTheProofOn() throws Exception {
        KeyStore keys = KeyStore.getInstance(keyStore("site").toFile(), PASSWORD.toCharArray());
        KeyManagerFactory own = KeyManagerFactory.getInstance("PKIX");
        own.init(keys, PASSWORD.toCharArray());
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(keys);
        // The relay even has the site's key, so only the binding of the proof stands in its way.
        SSLContext context = SSLContext.getInstance("TLSv1.3");
        context.init(own.getKeyManagers(), trust.getTrustManagers(), null);
        GroupConfig site = job.withKeyStore(keyStore("site"), PASSWORD);
        var zero = sum(site, 0);
        try (Proxy relay = new Proxy()) {
            ServerSocket front = relay.serve(
                    context.getServerSocketFactory().createServerSocket(0, 50, InetAddress.getLoopbackAddress()),
                    _ -> context.getSocketFactory().createSocket(InetAddress.getLoopbackAddress(), port));
            assertThat(Backoff.await(Duration.ofMinutes(1), this::storeIsUp)).isTrue();
            assertThatThrownBy(sum(site.withMaster("127.0.0.1", front.getLocalPort()), 1)::join)
                    .hasMessageContaining("intercepts TLS");
        }
        assertThat(sum(site, 1).join()).isEqualTo(3).isEqualTo(zero.join());
    }

    @Test
    @Tag("long")
    void rankZeroWaitsForALaunchersStoreThatIsSlowToShakeHands() throws IOException {
        GroupConfig secure = job.withTls(true);
        InetAddress loopback = InetAddress.getLoopbackAddress();
        Credentials credentials =
                new Credentials(Credentials.ANY_JOB, "secret", Tls.of(new Variables(secure.settings())));
        try (StoreServer store = new StoreServer(loopback, 0, credentials, false);
                Proxy slow = new Proxy()) {
            var _ = slow.serve(new ServerSocket(port, 50, loopback), _ -> {
                Local.sleep(6000);
                return new Socket(loopback, store.address().getPort());
            });
            var zero = sum(secure, 0);
            assertThat(sum(secure, 1).join()).isEqualTo(3).isEqualTo(zero.join());
        }
    }

    private boolean storeIsUp() {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return socket.isConnected();
        } catch (IOException notYet) {
            return false;
        }
    }

    /** Without TLS the flipped bit must show as a wrong sum, which proves that the proxy is on the data's path. */
    @ParameterizedTest
    @CsvSource({"false, 300000", "true, 300000", "true, 16999", "true, 1000003"})
    void aFlippedBitIsAnErrorAndNeverAWrongResult(boolean tls, long position) throws IOException {
        try (Proxy proxy = new Proxy()) {
            proxy.flipAt.set(position);
            List<Integer> others = controlPorts();
            proxy.beforeRelaying = () -> controlPorts().stream()
                    .filter(each -> !others.contains(each))
                    .forEach(proxy::cover);
            GroupConfig config = job.withTls(tls)
                    .withAlgorithm("ring")
                    .with("LOCAL_WORLD_SIZE", "3")
                    .withRendezvous(through(proxy));
            List<String> outcomes = IntStream.range(0, 3)
                    .mapToObj(rank -> Local.start(() -> sumMuch(config.withRank(rank, 3))))
                    .toList()
                    .stream()
                    .map(CompletableFuture::join)
                    .toList();
            assertThat(proxy.flipAt)
                    .as("the bit to flip, after the outcomes %s", outcomes)
                    .hasValue(-1);
            if (tls) {
                assertThat(outcomes).containsOnly("PEER_LOST");
            } else {
                assertThat(outcomes).contains("wrong");
            }
        }
    }

    /**
     * Returns the ports of this JVM's ranks. The names in /proc would not do, as a thread sets its own when it first
     * runs.
     */
    private static List<Integer> controlPorts() {
        return Thread.getAllStackTraces().keySet().stream()
                .map(Thread::getName)
                .filter(name -> name.startsWith(ControlServer.THREAD_PREFIX))
                .map(name -> Integer.valueOf(name.substring(ControlServer.THREAD_PREFIX.length())))
                .toList();
    }

    /** Returns a rendezvous that sends ranks to the proxy. They then look for every other rank at its address too. */
    private static Rendezvous through(Proxy proxy) {
        CompletableFuture<byte[]> published = new CompletableFuture<>();
        return new Rendezvous() {
            @Override
            public void publish(byte[] bytes) throws IOException {
                Invitation real = Invitation.of(bytes);
                proxy.cover(real.port());
                published.complete(new Invitation(
                                real.job(),
                                real.token(),
                                real.hostId(),
                                List.of(InetAddress.ofLiteral("127.0.0.2")),
                                real.port())
                        .toBytes());
            }

            @Override
            public Optional<byte[]> fetch(Duration limit) {
                return Optional.of(published.join());
            }
        };
    }

    private static String sumMuch(GroupConfig config) {
        try (Group group = Group.join(config)) {
            int[] values =
                    IntStream.range(0, 1 << 19).map(i -> i * (group.rank() + 1)).toArray();
            group.allReduce(Buffer.of(values), ReduceOp.SUM);
            if (!IntStream.range(0, values.length).allMatch(i -> values[i] == 6 * i)) {
                return "wrong";
            }
            group.barrier();
            return "right";
        } catch (CollectiveException e) {
            return e.reason().name();
        }
    }

    @Test
    void theTokenDoesNotCrossAStoreThatIsInTheClear(@TempDir Path home) throws IOException {
        try (StoreServer agent = new StoreServer(InetAddress.getLoopbackAddress(), port, "unused", true)) {
            GroupConfig config = job.withToken("")
                    .withTls(true)
                    .with("HOME", home.toString())
                    .with("TORCHELASTIC_USE_AGENT_STORE", "true");
            assertThat(List.of(sum(config, 0), sum(config, 1))).allMatch(rank -> rank.join() == 3);
            try (StoreClient spy = StoreClient.connect(agent.address(), null, Deadline.after(Duration.ofMinutes(1)))) {
                assertThat(Invitation.of(spy.await("/ringway/invitation", Duration.ofSeconds(1))
                                        .orElseThrow())
                                .token())
                        .isEmpty();
            }
        }
    }
}
