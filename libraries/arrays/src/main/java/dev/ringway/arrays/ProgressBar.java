package dev.ringway.arrays;

import java.io.Console;
import java.util.Locale;
import java.util.Optional;

/**
 * Shows a solve on standard error. On a terminal it redraws one line. Launchers pass on whole lines only, so elsewhere
 * it writes a new one now and then.
 */
final class ProgressBar {
    private static final int WIDTH = 30;

    private final String method;
    private final String quantity;
    private final int limit;
    private final boolean terminal =
            Optional.ofNullable(System.console()).filter(Console::isTerminal).isPresent();
    private final long startNanos = System.nanoTime();
    private long drawnNanos = startNanos;
    private int lastDone = -1;
    private double lastValue;

    ProgressBar(String method, String quantity, int limit) {
        this.method = method;
        this.quantity = quantity;
        this.limit = limit;
    }

    void update(int done, double value) {
        lastDone = done;
        lastValue = value;
        if (done < limit && System.nanoTime() - drawnNanos >= (terminal ? 100_000_000 : 1_000_000_000)) {
            draw(done, value, terminal ? "\r" : System.lineSeparator());
        }
    }

    void finish() {
        if (lastDone >= 0) {
            draw(lastDone, lastValue, System.lineSeparator());
        }
    }

    private void draw(int done, double value, String end) {
        drawnNanos = System.nanoTime();
        int filled = limit == 0 ? WIDTH : (int) ((long) WIDTH * done / limit);
        System.err.print(String.format(
                Locale.ROOT,
                "%s [%s%s] %d/%d  %s %.4e  %.1f s%s",
                method,
                "#".repeat(filled),
                "-".repeat(WIDTH - filled),
                done,
                limit,
                quantity,
                value,
                (drawnNanos - startNanos) / 1e9,
                end));
        System.err.flush();
    }
}
