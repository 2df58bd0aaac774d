package dev.ringway.cli.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import org.junit.jupiter.api.Test;

class MergedOutputTest {
    private final ByteArrayOutputStream shown = new ByteArrayOutputStream();
    private long now;

    private MergedOutput output(boolean isTerminal) {
        return new MergedOutput(new PrintStream(shown, false, UTF_8), isTerminal, () -> now);
    }

    private static void write(MergedOutput.Source source, String text) {
        source.write(text.getBytes(UTF_8), 0, text.getBytes(UTF_8).length);
    }

    @Test
    void aPromptShowsAtOnceAndOtherLinesWaitForItsEnd() {
        MergedOutput output = output(true);
        MergedOutput.Source first = output.source("[0] ");
        write(first, "Overwrite? ");
        write(output.source("[1] "), "one\n\ntwo\n");
        assertThat(shown.toString(UTF_8)).isEqualTo("[0] Overwrite? ");
        write(first, "yes\nnext");
        assertThat(shown.toString(UTF_8)).isEqualTo("[0] Overwrite? yes\n[1] one\n[1] \n[1] two\n[0] next");
    }

    @Test
    void aProgressBarKeepsItsTagAndHoldsOthersForASecondAtMost() {
        MergedOutput output = output(true);
        MergedOutput.Source bar = output.source("[0] ");
        write(bar, "10%\r20%");
        write(output.source("[1] "), "news\r\n");
        now += MergedOutput.MAX_HOLD_NANOS;
        output.flush();
        write(bar, "!");
        bar.end();
        assertThat(shown.toString(UTF_8)).isEqualTo("[0] 10%\r[0] 20%\n[1] news\r\n[0] !\n");
    }

    @Test
    void inAFileSlowLinesStayWhole() {
        MergedOutput output = output(false);
        List<MergedOutput.Source> ranks = List.of(output.source("[0] "), output.source("[1] "));
        ranks.forEach(rank -> write(rank, "loading... "));
        now += 60 * MergedOutput.MAX_HOLD_NANOS;
        output.flush();
        ranks.reversed().forEach(rank -> write(rank, "done\n"));
        assertThat(shown.toString(UTF_8)).isEqualTo("[0] loading... done\n[1] loading... done\n");
    }
}
