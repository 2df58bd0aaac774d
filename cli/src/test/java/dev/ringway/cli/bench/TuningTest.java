package dev.ringway.cli.bench;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.ringway.harness.Child;
import dev.ringway.harness.Tools;
import dev.ringway.natives.C;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.IntToDoubleFunction;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@SuppressWarnings("restricted")
class TuningTest {
    private static final int TREE_LL = 0;
    private static final int RING_LL = 3;
    private static final int RING_SIMPLE = 5;
    private static final List<Integer> USABLE = List.of(TREE_LL, RING_LL, RING_SIMPLE);

    /** A network on which the tree has the least latency and the simple ring the most bandwidth. NCCL takes neither. */
    private static TuningResult measure(long bytes) {
        return TuningResult.measure(bytes, RING_LL, USABLE, choice -> switch (choice) {
            case TREE_LL -> 10_000 + bytes;
            case RING_LL -> 20_000 + bytes / 4.0;
            default -> 60_000 + bytes / 10.0;
        });
    }

    @Test
    void eachWinnerHoldsHalfWayToTheNextSize() {
        List<TuningResult> results = LongStream.of(1 << 10, 1 << 12, 1 << 16, 1 << 20, 1 << 24)
                .mapToObj(TuningTest::measure)
                .toList();
        assertThat(TuningResult.rows(Workload.ALLREDUCE, 16, 2, results))
                .containsExactly(
                        "allreduce,16,2,1024,16384,tree,ll",
                        "allreduce,16,2,16385,262144,auto,auto",
                        "allreduce,16,2,262145,16777216,ring,simple");
    }

    @Test
    void noiseMakesNoRuleAndAHopelessChoiceIsDropped() {
        int[] calls = new int[RING_SIMPLE + 1];
        TuningResult result = TuningResult.measure(8, RING_LL, USABLE, choice -> {
            calls[choice]++;
            return choice == TREE_LL ? 500 : choice == RING_LL ? 100 : calls[choice] == 4 ? 1 : 97;
        });
        assertThat(result.best()).isEqualTo(TunerTrial.AUTO);
        assertThat(calls[TREE_LL]).isLessThan(calls[RING_SIMPLE]);
        // This one has by far the better median, but loses every third round.
        IntToDoubleFunction erratic = choice -> choice == RING_LL ? 100 : ++calls[choice] % 3 == 0 ? 150 : 60;
        assertThat(TuningResult.measure(8, RING_LL, USABLE, erratic).best()).isEqualTo(TunerTrial.AUTO);
    }

    @Test
    void refusesWhatNcclHasNoChoiceIn() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new Tuning(List.of(Workload.ALLTOALL), List.of(8L), Path.of("table.csv")))
                .withMessageContaining("only for [allreduce, ");
    }

    /** The real tuner, in a process of its own, is called as NCCL would call it. */
    @Test
    void theTunerFollowsATrialAndThenTheTableThatWasWritten(@TempDir Path folder) throws IOException {
        Path library = Tools.root().resolve("native/nccl-net/target/native/libnccl-tuner-ringway.so");
        Tools.require(Files.exists(library), "the tuner needs a C compiler");
        List<String> rows = TuningResult.rows(Workload.ALLREDUCE, 16, 2, List.of(measure(1024), measure(1 << 24)));
        Path table =
                Files.writeString(folder.resolve("table.csv"), TuningResult.HEADER + "\n" + String.join("\n", rows));
        assertThat(Child.run(
                        Child.java(List.of("-XX:TieredStopAtLevel=1"), Caller.class, library.toString()),
                        Map.of("RINGWAY_TUNER_FILE", table.toString())))
                .isEqualTo("""
                        by the table: tree ll, ring simple
                        on trial: ring ll, ring simple; 2 hosts, [0, 3, 5] usable, 3 preferred""");
    }

    static final class Caller {
        private static final MethodHandle CALL = C.indirect("i(llll llll l)");
        private static final Arena ARENA = Arena.global();
        private static MemorySegment table;

        public static void main(String[] arguments) throws Throwable {
            Path library = Path.of(arguments[0]);
            table = SymbolLookup.libraryLookup(library, ARENA)
                    .findOrThrow("ncclTunerPlugin_v4")
                    .reinterpret(32);
            long context = init();
            System.out.println("by the table: " + ask(context, 1024) + ", " + ask(context, 1 << 24));
            TunerTrial trial = new TunerTrial(library);
            context = init();
            String free = ask(context, 1024);
            trial.force(RING_SIMPLE);
            System.out.println("on trial: " + free + ", " + ask(context, 1024) + "; " + trial.hosts() + " hosts, "
                    + trial.usable() + " usable, " + trial.preferred() + " preferred");
        }

        private static long init() throws Throwable {
            MemorySegment context = ARENA.allocate(JAVA_LONG);
            CALL.invoke(table.getAtIndex(ADDRESS, 1), 16, 2, 0, context.address(), 0, 0, 0, 0, 0);
            return context.get(JAVA_LONG, 0);
        }

        private static String ask(long context, long bytes) throws Throwable {
            MemorySegment costs = ARENA.allocateFrom(JAVA_FLOAT, 7, -1, -1, 5, -1, 9);
            long channels = ARENA.allocate(JAVA_LONG).address();
            CALL.invoke(table.getAtIndex(ADDRESS, 2), context, 4, bytes, 1, costs.address(), 2, 3, 0, channels);
            int best = Collections.min(USABLE, Comparator.comparing(choice -> costs.getAtIndex(JAVA_FLOAT, choice)));
            return TunerTrial.nameOf(best, " ");
        }
    }
}
