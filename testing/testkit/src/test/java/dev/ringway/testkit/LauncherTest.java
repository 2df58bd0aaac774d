package dev.ringway.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.Group;
import dev.ringway.ReduceOp;
import dev.ringway.harness.Child;
import dev.ringway.harness.Ranks;
import dev.ringway.harness.Tools;
import dev.ringway.internal.bootstrap.store.StoreClient;
import dev.ringway.internal.bootstrap.store.StoreServer;
import dev.ringway.internal.support.Deadline;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs under the real launchers, with nothing set but a home of the test's own. */
class LauncherTest {
    @TempDir
    Path home;

    static final class Hello {
        public static void main(String[] arguments) {
            try (Group group = Group.join()) {
                System.out.println("rank " + group.rank() + " is " + group.localRank() + " of " + group.localSize()
                        + " and has " + group.allReduce(group.rank(), ReduceOp.SUM));
            }
        }
    }

    private void check(Path launcher, String... options) {
        List<String> command = Stream.of(
                        List.of(launcher.toString()),
                        List.of(options),
                        Child.java(List.of("-XX:TieredStopAtLevel=1"), Hello.class))
                .flatMap(List::stream)
                .toList();
        String output = Child.run(
                command,
                Map.of("HOME", home.toString(), "OMPI_ALLOW_RUN_AS_ROOT", "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"));
        IntStream.range(0, 3)
                .forEach(rank -> assertThat(output).contains("rank " + rank + " is " + rank + " of 3 and has 3"));
        assertThat(home.resolve(".ringway").toFile().list((_, name) -> !name.equals("token")))
                .isNullOrEmpty();
    }

    @Test
    void openMpi() {
        check(Tools.prefix("openmpi").resolve("bin/mpirun"), "-n", "3", "--oversubscribe");
    }

    @Test
    void mpich() {
        check(Tools.prefix("mpich").resolve("bin/mpiexec"), "-n", "3");
    }

    @Test
    void torchrun() {
        check(
                Tools.prefix("pytorch").resolve("bin/torchrun"),
                "--nproc-per-node=3",
                "--master-addr=127.0.0.1",
                "--master-port=" + Local.freePort(),
                "--no-python");
    }

    @Test
    void kubernetesIndexedJob() {
        String master = "localhost:" + Local.freePort();
        try (Ranks ranks = new Ranks(
                2,
                _ -> Child.java(List.of(), Hello.class),
                rank -> Map.of(
                        "RANK",
                        "",
                        "MASTER_PORT",
                        "",
                        "RINGWAY_TOKEN",
                        "",
                        "HOME",
                        home.toString(),
                        "JOB_COMPLETION_INDEX",
                        Integer.toString(rank),
                        "MASTER_ADDR",
                        master))) {
            assertThat(ranks.finish()).allMatch(output -> output.endsWith("has 1"));
        }
    }

    @Test
    void theStoreWorksWithPyTorchInBothDirections() throws IOException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (StoreServer ours = new StoreServer(loopback, 0, "secret", true);
                Child torch = new Child(
                        List.of(
                                Tools.prefix("pytorch").resolve("bin/python").toString(),
                                Tools.root()
                                        .resolve("testing/testkit/src/test/python/store_peer.py")
                                        .toString(),
                                Integer.toString(ours.address().getPort())),
                        Map.of())) {
            int port = Integer.parseInt(torch.awaitLine("serving on").replaceAll("\\D", ""));
            try (StoreClient client = StoreClient.connect(
                    new InetSocketAddress(loopback.getHostAddress(), port),
                    null,
                    Deadline.after(Duration.ofMinutes(1)))) {
                assertThat(client.await("/missing", Duration.ofMillis(50))).isEmpty();
                assertThat(client.await("/greeting", Duration.ofMinutes(1)).orElseThrow())
                        .asString(UTF_8)
                        .isEqualTo("from torch");
                assertThat(client.add("/count", 5)).isEqualTo(7);
                client.set("/reply", "from java".getBytes(UTF_8));
            }
            torch.tell("done");
            assertThat(torch.finish()).contains("got from java");
        }
    }
}
