package dev.ringway.ncclnet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.harness.Child;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Has {@code tuner.c}, which stands in for NCCL, ask the tuner about calls under one table or another. */
class TunerTest {
    private static final String TABLE = """
            collective,ranks,hosts,min_bytes,max_bytes,algorithm,protocol,channels
            allreduce,16,2,0,64K,tree,ll,
            allreduce,16,2,65537,1.5M,tree,simple,4
            *,8-32,,16M,,ring,simple,
            """;

    /** These are allreduces on both sides of each boundary, and an allgather. */
    private static final String CALLS = "4:0 4:65536 4:65537 4:1572864 4:1572865 4:16777216 2:5000000000";

    private static final String CHOICES = "tree/ll tree/ll tree/simple/4 tree/simple/4 ring/ll ring/simple ring/simple";

    @TempDir
    static Path work;

    private static Path program;

    @BeforeAll
    static void compile() {
        program = Installed.compile("tuner.c", work);
    }

    private static String run(String file, int version, int ranks, String calls) {
        String library = Installed.MODULE
                .resolve("target/native/libnccl-tuner-ringway.so")
                .toString();
        List<String> command = new ArrayList<>(List.of(program.toString(), library, "" + version, "" + ranks, "2"));
        command.addAll(List.of(calls.split(" ")));
        return Child.run(command, Map.of("RINGWAY_TUNER_FILE", file));
    }

    private static String run(byte[] table, int version, int ranks, String calls) throws IOException {
        return run(Files.write(work.resolve("table.csv"), table).toString(), version, ranks, calls);
    }

    private static String choices(String output) {
        assertThat(output).contains("init gave 0");
        return output.lines()
                .filter(line -> line.startsWith("took "))
                .map(line -> line.substring(5))
                .collect(Collectors.joining(" "));
    }

    private static String choices(String table, int ranks, String calls) throws IOException {
        return choices(run(table.getBytes(UTF_8), 6, ranks, calls));
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 4, 5, 6})
    void appliesTheTableAndLogsEachRuleOnce(int version) throws IOException {
        String output = run(TABLE.getBytes(UTF_8), version, 16, CALLS);
        assertThat(choices(output)).isEqualTo(CHOICES);
        assertThat(output)
                .contains("3 of the 3 rules", "line 3 gives allreduce of 65537 bytes the algorithm tree")
                .containsOnlyOnce("line 2 gives");
    }

    @Test
    void takesOnlyTheRulesForItsRanks() throws IOException {
        assertThat(choices(TABLE, 32, "4:8 4:16777216")).isEqualTo("ring/ll ring/simple");
        assertThat(choices(TABLE, 33, "4:8 4:16777216")).isEqualTo("ring/ll ring/ll");
    }

    @Test
    void aLaterRuleWinsUnlessNcclCannotFollowIt() throws IOException {
        String table = "algorithm,protocol,min_bytes\nring,simple\ntree,auto,100\nring,ll128,200\nauto,auto,300";
        assertThat(choices(table, 4, "4:0 4:100 2:100 4:200 4:300"))
                .isEqualTo("ring/simple tree/ll ring/simple tree/ll ring/ll");
    }

    static Stream<String> savedAnotherWay() {
        return Stream.of(
                "\uFEFF" + TABLE.replace("\n", "\r\n"),
                TABLE.replace("\n", "\r"),
                "sep=;\r\n" + TABLE.replace(',', ';') + ";;;;;;;\n",
                TABLE.replace(',', '\t').strip(),
                TABLE.replace(",,", ",*,").replace(",\n", "\n").replace(",", "   "),
                "Tuning of our cluster, May\n\n" + TABLE.replace(",", " , ").toUpperCase(Locale.ROOT),
                TABLE.replaceAll("[^,\n]+", "\"$0\"").replace("\n", " # a, b\n"),
                TABLE.replace("64K", "64\u00A0KiB").replace("16,", "16.0,").replace("allreduce", "All_Reduce"),
                "," + TABLE.strip().replace("\n", "\n7,"),
                "protocol;algorithm\nsimple;tree\nauto;auto\n\uFEFF" + TABLE);
    }

    @ParameterizedTest
    @MethodSource
    void savedAnotherWay(String table) throws IOException {
        assertThat(choices(table, 16, CALLS)).isEqualTo(CHOICES);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            tree,ll     | tre,ll      | line 2: there is no algorithm "tre"; expected one of tree, ring
            tree,ll     | tree,#N/A   | line 2: there is no protocol "#N/A"
            64K         | "65,536"    | line 2: "65,536" is not a size
            64K         | 65.000      | line 2: "65.000" is not a size
            64K         | 6.55E+04    | line 2: "6.55E+04" is not a size
            65537       | 2M          | line 3: min_bytes is above max_bytes
            8-32        | Aug-32      | line 4: "Aug-32" is not a count
            simple,4    | simple,4,5  | line 3: "5" is in a column that the header does not name
            simple,4    | simple,65   | line 3: "65" is not a number of channels
            tree,ll,    | ''          | line 2: it has no algorithm
            min_bytes   | size        | line 1: there is no column "size"
            hosts       | ranks       | line 1: the header has ranks twice
            ,algorithm,protocol,channels | '' | it has no header
            """)
    void refusesWhatIsWrongOrAmbiguous(String good, String bad, String message) throws IOException {
        assertThat(run(TABLE.replace(good, bad).getBytes(UTF_8), 5, 16, CALLS))
                .contains("table.csv", message, "init gave 5");
    }

    @Test
    void saysWhatIsWrongWithTheFile() throws IOException {
        assertThat(run(TABLE.getBytes(StandardCharsets.UTF_16), 5, 16, CALLS)).contains("UTF-16", "init gave 5");
        assertThat(run("/no/such.csv", 5, 16, CALLS)).contains("/no/such.csv: No such file", "init gave 5");
        assertThat(run(work.toString(), 5, 16, CALLS)).contains("Is a directory", "init gave 5");
        assertThat(run("", 5, 16, "4:8")).contains("RINGWAY_TUNER_FILE is not set", "took ring/ll");
        Path table = Files.writeString(work.resolve("quoted.csv"), TABLE);
        assertThat(choices(run("\"" + table + "\"\r", 5, 16, CALLS))).isEqualTo(CHOICES);
    }
}
