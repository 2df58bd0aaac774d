package dev.ringway.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.linesOf;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.Strictness;
import dev.ringway.Buffer;
import dev.ringway.CollectiveException;
import dev.ringway.Group;
import dev.ringway.GroupConfig;
import dev.ringway.ReduceOp;
import dev.ringway.Request;
import dev.ringway.harness.Child;
import dev.ringway.harness.Ranks;
import dev.ringway.harness.Tools;
import dev.ringway.internal.bootstrap.JobInspector;
import dev.ringway.internal.bootstrap.LauncherSupport;
import dev.ringway.internal.support.Backoff;
import dev.ringway.internal.support.Uninterruptibles;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ProfileTest {
    private static final Gson STRICT =
            new GsonBuilder().setStrictness(Strictness.STRICT).create();

    @TempDir
    Path folder;

    private Path trace() {
        return folder.resolve("new folder/trace.json");
    }

    private List<JsonObject> slices(String name) throws IOException {
        return STRICT
                .fromJson(Files.readString(trace()), JsonObject.class)
                .getAsJsonArray("traceEvents")
                .asList()
                .stream()
                .map(JsonElement::getAsJsonObject)
                .filter(event -> event.get("name").getAsString().equals(name))
                .toList();
    }

    private static JsonElement argument(JsonObject slice, String name) {
        return slice.getAsJsonObject("args").get(name);
    }

    /** Runs ranks on threads with a profile, and returns the summary. */
    private String profile(int size, GroupConfig config, Consumer<Group> body) {
        PrintStream original = System.err;
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        System.setErr(new PrintStream(printed, true, UTF_8));
        try {
            Group.runLocal(size, config.withProfile(trace()), body);
        } finally {
            System.setErr(original);
        }
        return printed.toString(UTF_8);
    }

    @ParameterizedTest
    @ValueSource(strings = {"shm", "tcp"})
    void theRankThatSleepsIsNamedAndTheOthersWait(String transport) throws IOException {
        String summary = profile(4, Local.CONFIG.withTransports(transport).withAlgorithm("ring"), group -> {
            for (int step = 0; step < 150; step++) {
                Local.sleep(group.rank() == 2 ? 5 : 0);
                group.allReduce(Buffer.of(new float[1024]), ReduceOp.SUM);
            }
        });
        assertThat(summary)
                .containsPattern("allReduce +150 +0.6 ")
                .containsPattern("\nrank 2 was last in [0-9]+% of calls and kept the others waiting [0-9.]+ s\n")
                .containsOnlyOnce("was last");
        List<JsonObject> slices = slices("allReduce");
        assertThat(slices)
                .hasSize(600)
                .allSatisfy(slice -> assertThat(Stream.of("type", "bytes", "backend", "algorithm")
                                .map(name -> argument(slice, name).getAsString()))
                        .containsExactly("FLOAT32", "4096", "engine", "ring"));
        Map<Integer, Double> waited = slices.stream()
                .collect(Collectors.groupingBy(
                        slice -> slice.get("pid").getAsInt(),
                        Collectors.summingDouble(
                                slice -> argument(slice, "waitingMicros").getAsDouble())));
        assertThat(waited).containsOnlyKeys(0, 1, 2, 3);
        assertThat(waited.get(2)).isLessThan(waited.get(0));
        assertThat(slices("waiting")).isNotEmpty();
    }

    @ParameterizedTest
    @CsvSource({"shm, 5", "tcp, 5", "shm, 0"})
    void anEvenJobNamesNobody(String transport, int millis) {
        assertThat(profile(4, Local.CONFIG.withTransports(transport), group -> {
                    for (int step = 0; step < (millis == 0 ? 5000 : 150); step++) {
                        if (millis > 0) {
                            Local.sleep(millis);
                        }
                        group.barrier();
                    }
                }))
                .contains("no straggler")
                .doesNotContain("was last");
    }

    @Test
    void aRankThatOnlyWaitsForTheSlowOneIsNotBlamed() {
        assertThat(profile(4, Local.CONFIG, world -> {
                    try (Group pair = world.split(world.rank() / 2, 0)) {
                        for (int step = 0; step < 80; step++) {
                            Local.sleep(world.rank() == 3 ? 10 : 0);
                            pair.barrier();
                            world.barrier();
                        }
                    }
                }))
                .contains("rank 3 was last")
                .containsOnlyOnce("was last");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void messagesListsAndAsyncCallsHaveSlicesThatDoNotOverlapOnATrack(int size) throws IOException {
        profile(size, Local.CONFIG, group -> {
            int peer = size - 1 - group.rank();
            Request receive = group.async().receive(Buffer.of(new long[100]), peer, 0);
            group.allReduce(List.of(Buffer.of(new int[3]), Buffer.of(new int[4])), ReduceOp.SUM);
            group.send(Buffer.of(new long[5]), peer, 0);
            receive.await();
        });
        Map.of("receive", 40, "send", 40, "allReduce", 28)
                .forEach((name, bytes) -> assertThatCode(() -> assertThat(slices(name))
                                .hasSize(size)
                                .allMatch(slice -> argument(slice, "bytes").getAsInt() == bytes))
                        .doesNotThrowAnyException());
        List<JsonObject> all = new ArrayList<>(slices("receive"));
        all.addAll(slices("allReduce"));
        all.addAll(slices("send"));
        all.sort(Comparator.comparing((JsonObject slice) -> slice.get("tid").getAsLong())
                .thenComparing(slice -> slice.get("ts").getAsBigDecimal()));
        for (int i = 1; i < all.size(); i++) {
            JsonObject before = all.get(i - 1);
            if (before.get("tid").equals(all.get(i).get("tid"))) {
                assertThat(before.get("ts")
                                .getAsBigDecimal()
                                .add(before.get("dur").getAsBigDecimal()))
                        .isLessThanOrEqualTo(all.get(i).get("ts").getAsBigDecimal());
            }
        }
    }

    @Test
    void aFloodOfCallsIsSampledAndStillCounted() throws IOException {
        int calls = 2_000_000;
        String summary =
                profile(1, Local.CONFIG, group -> IntStream.range(0, calls).forEach(_ -> group.barrier()));
        assertThat(summary).contains("estimates from a sample");
        assertThat(slices("barrier")).hasSizeBetween(32_768, calls / 10);
        assertThat(Long.parseLong(
                        summary.replaceAll("(?s).*barrier +([0-9,]+).*", "$1").replace(",", "")))
                .isBetween(calls / 2L, calls * 2L);
    }

    /** Makes 100 barriers, and then one that the rank in its argument stays away from. */
    static final class Absent {
        private Absent() {}

        public static void main(String[] arguments) {
            try (Group group = Group.join()) {
                IntStream.range(0, 100).forEach(_ -> group.barrier());
                if (group.rank() == Integer.parseInt(arguments[0])) {
                    Local.sleep(120_000);
                }
                Request last = group.async().barrier();
                System.out.println("in the last call");
                last.await();
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2})
    void aJobThatLosesARankLeavesItsTrace(int victim) throws IOException {
        List<Integer> survivors = List.of(1, 2 - victim);
        Map<String, String> variables = Map.of("RINGWAY_PROFILE", trace().toString());
        try (Ranks ranks = Ranks.start(3, variables, Absent.class, Integer.toString(victim))) {
            survivors.forEach(rank -> ranks.get(rank).awaitLine("in the last call"));
            assertThat(Backoff.await(Duration.ofMinutes(1), () -> barriersWritten() == 300))
                    .isTrue();
            ranks.get(victim).signal("KILL");
            IntStream.range(0, 3).forEach(rank -> ranks.get(rank).awaitExit());
            assertThat(ranks.get(victim == 0 ? 1 : 0).output()).contains("the profile in " + trace());
        }
        assertThat(slices("barrier"))
                .hasSize(302)
                .filteredOn(slice -> argument(slice, "failed") != null)
                .allMatch(slice -> argument(slice, "call").getAsInt() == 101)
                .map(slice -> slice.get("pid").getAsInt())
                .containsExactlyInAnyOrderElementsOf(survivors);
    }

    /** Counts lines, as a file that is being written may not parse. */
    private long barriersWritten() {
        return Files.exists(trace())
                ? linesOf(trace()).stream()
                        .filter(line -> line.contains("\"barrier\""))
                        .count()
                : 0;
    }

    @Test
    void aCallThatIsRefusedAtOnceHasNoSlice() throws IOException {
        profile(1, Local.CONFIG, group -> {
            group.barrier();
            assertThatIllegalArgumentException().isThrownBy(() -> group.broadcast(Buffer.of(new int[1]), 1));
            group.abort(new IllegalStateException());
            assertThatExceptionOfType(CollectiveException.class).isThrownBy(group::barrier);
        });
        assertThat(slices("broadcast")).isEmpty();
        assertThat(slices("barrier")).singleElement().matches(slice -> argument(slice, "failed") == null);
    }

    @Test
    void theTraceGoesOnWhenRankZeroLeavesEarly() throws IOException {
        profile(3, Local.CONFIG, world -> {
            try (Group rest = world.split(world.rank() == 0 ? 0 : 1, 0)) {
                // Rank 0 waits for the others for three seconds at most.
                for (int step = 0; step < 40 && rest.size() == 2; step++) {
                    Local.sleep(100);
                    rest.barrier();
                }
            }
        });
        assertThat(slices("barrier")).hasSize(80);
    }

    /** Makes barriers, and exits without closing its group. */
    static final class Barriers {
        private Barriers() {}

        public static void main(String[] arguments) {
            Group group = Group.join();
            for (int step = 0; step < 100; step++) {
                Local.sleep(3);
                group.barrier();
            }
            System.exit(0);
        }
    }

    @Test
    void clocksThatAreAnHourApartAreAligned() throws IOException {
        List<String> ahead = List.of("unshare", "--time", "--monotonic=3600", "--fork", "--kill-child");
        Tools.requireWorking(Stream.concat(ahead.stream(), Stream.of("true")).toArray(String[]::new));
        List<String> java = Child.java(List.of("-XX:TieredStopAtLevel=1"), Barriers.class);
        try (Ranks ranks = new Ranks(
                2,
                rank -> Stream.concat(ahead.stream().limit(rank == 0 ? 0 : 9), java.stream())
                        .toList(),
                rank -> Map.of("RINGWAY_PROFILE", trace().toString(), "RINGWAY_HOST_ID", "host" + rank))) {
            ranks.finish();
        }
        Map<Integer, DoubleSummaryStatistics> starts = slices("barrier").stream()
                .collect(Collectors.groupingBy(
                        slice -> argument(slice, "call").getAsInt(),
                        Collectors.summarizingDouble(slice -> slice.get("ts").getAsDouble())));
        assertThat(starts).hasSize(100).allSatisfy((_, both) -> {
            assertThat(both.getCount()).isEqualTo(2);
            assertThat(both.getMax() - both.getMin()).isLessThan(60e6);
        });
    }

    @Test
    void aPathThatCannotBeWrittenIsRefusedAtTheJoin() throws IOException {
        Path file = Files.createFile(folder.resolve("file"));
        Stream.of(folder, file.resolve("trace.json"))
                .forEach(path -> assertThatIllegalArgumentException()
                        .isThrownBy(() -> Group.join(Local.CONFIG.withProfile(path)))
                        .withMessageContaining("RINGWAY_PROFILE=" + path + " cannot be written"));
    }

    @Test
    void statusNamesTheStragglerOfAJobThatWasNotStartedForIt() throws IOException {
        int port = Local.freePort();
        GroupConfig job = Local.CONFIG.withMaster("127.0.0.1", port).withToken("secret");
        AtomicInteger stop = new AtomicInteger();
        CountDownLatch joined = new CountDownLatch(3);
        var ranks = IntStream.range(0, 3)
                .mapToObj(rank -> Local.start(() -> {
                    try (Group group = Group.join(job.withRank(rank, 3))) {
                        for (joined.countDown(); group.allReduce(stop.get(), ReduceOp.MAX) == 0; ) {
                            Local.sleep(rank == 1 ? 5 : 0);
                        }
                        return rank;
                    }
                }))
                .toList();
        Uninterruptibles.await(Duration.ofMinutes(1), joined);
        List<InetSocketAddress> master = LauncherSupport.parseMaster("127.0.0.1:" + port);
        String text = JobInspector.ask(master, job.settings(), new JobInspector.Question(Duration.ofSeconds(1), false))
                .text();
        String json = JobInspector.ask(master, job.settings(), new JobInspector.Question(Duration.ofSeconds(1), true))
                .text();
        stop.set(1);
        assertThat(ranks).allMatch(rank -> rank.join() >= 0);
        assertThat(text).contains("of 3 ranks", "over 1 s:", "allReduce", "rank 1 was last in");
        JsonObject report = STRICT.fromJson(json, JsonObject.class);
        assertThat(report.getAsJsonArray("groups")
                        .get(0)
                        .getAsJsonObject()
                        .get("size")
                        .getAsInt())
                .isEqualTo(3);
        assertThat(report.getAsJsonArray("calls")
                        .get(0)
                        .getAsJsonObject()
                        .get("call")
                        .getAsString())
                .isEqualTo("allReduce");
        assertThat(report.getAsJsonArray("stragglers"))
                .singleElement()
                .matches(straggler -> straggler.getAsJsonObject().get("rank").getAsInt() == 1);
    }
}
