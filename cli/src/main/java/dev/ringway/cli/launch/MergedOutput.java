package dev.ringway.cli.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Merges the output of many ranks into one file, pipe or terminal, so that no line has the text of two ranks. Any
 * thread may use it.
 *
 * <p>Text shows at once even without a line end, as a prompt or a progress bar must. That line is then open, and other
 * text is held until it ends. Text that has been held for a second ends the open line by force.
 */
final class MergedOutput {
    static final long MAX_HOLD_NANOS = 1_000_000_000;
    private static final int MAX_HELD_BYTES = 16 << 20;

    /** One stream of one rank. */
    final class Source {
        private final byte[] tag;
        private final ByteArrayOutputStream held = new ByteArrayOutputStream();
        private long heldSinceNanos;
        private boolean holdsWholeLine;
        private boolean needsTag = true;

        private Source(String tag) {
            this.tag = tag.getBytes(UTF_8);
        }

        void write(byte[] bytes, int from, int to) {
            accept(this, bytes, from, to);
        }

        void end() {
            finish(this);
        }
    }

    private final PrintStream target;
    private final boolean isTerminal;
    private final LongSupplier clock;
    private final Set<Source> waiting = new LinkedHashSet<>();
    private final ByteArrayOutputStream batch = new ByteArrayOutputStream();
    private @Nullable Source open;

    MergedOutput(PrintStream target, boolean isTerminal, LongSupplier clock) {
        this.target = target;
        this.isTerminal = isTerminal;
        this.clock = clock;
    }

    /** Returns a new source, each of whose lines gets a tag. */
    Source source(String tag) {
        return new Source(tag);
    }

    /** Writes a line of the launcher's own. */
    void println(String line) {
        byte[] bytes = (line + "\n").getBytes(UTF_8);
        source("").write(bytes, 0, bytes.length);
    }

    private synchronized void accept(Source source, byte[] bytes, int from, int to) {
        boolean ends = false;
        for (int i = from; i < to; i++) {
            ends |= bytes[i] == '\n';
        }
        if (waiting.add(source) || (ends && !source.holdsWholeLine)) {
            source.heldSinceNanos = clock.getAsLong();
        }
        source.holdsWholeLine |= ends;
        source.held.write(bytes, from, to - from);
        flush();
    }

    private synchronized void finish(Source source) {
        byte[] held = source.held.toByteArray();
        if (held.length > 0 ? held[held.length - 1] != '\n' : source.equals(open)) {
            accept(source, new byte[] {'\n'}, 0, 1);
        }
    }

    /** Writes what may be written now. It must be called at intervals, as held text becomes due. */
    synchronized void flush() {
        Source current = open;
        if (current != null && waiting.contains(current)) {
            release(current, !current.holdsWholeLine);
        }
        if (open != null && waiting.stream().anyMatch(this::isDue)) {
            open.needsTag = true;
            open = null;
            batch.write('\n');
        }
        if (open == null) {
            List.copyOf(waiting).stream()
                    .filter(source -> source.holdsWholeLine)
                    .forEach(source -> release(source, false));
            waiting.stream().findFirst().ifPresent(oldest -> release(oldest, true));
        }
        target.writeBytes(batch.toByteArray());
        target.flush();
        batch.reset();
    }

    /** In a file, an unfinished line is no reason to break another: nobody is waiting to answer it. */
    private boolean isDue(Source source) {
        return source.held.size() > MAX_HELD_BYTES
                || ((source.holdsWholeLine || isTerminal)
                        && clock.getAsLong() - source.heldSinceNanos >= MAX_HOLD_NANOS);
    }

    /** Moves a source's whole lines to the batch, and perhaps the unfinished one after them. */
    private void release(Source source, boolean unfinishedToo) {
        byte[] bytes = source.held.toByteArray();
        int end = bytes.length;
        while (!unfinishedToo && bytes[end - 1] != '\n') {
            end--;
        }
        for (int start = 0, i = 0; i < end; i++) {
            // A progress bar redraws its line after a carriage return, and would overwrite the tag.
            boolean restarts = bytes[i] == '\n' || bytes[i] == '\r';
            if (restarts || i == end - 1) {
                boolean hasText = !restarts || i > start;
                if (source.needsTag && (hasText || !source.equals(open))) {
                    batch.writeBytes(source.tag);
                }
                batch.write(bytes, start, i + 1 - start);
                start = i + 1;
                source.needsTag = restarts;
                open = bytes[i] == '\n' ? null : source;
            }
        }
        source.held.reset();
        source.held.write(bytes, end, bytes.length - end);
        source.holdsWholeLine = false;
        source.heldSinceNanos = clock.getAsLong();
        if (end == bytes.length) {
            waiting.remove(source);
        }
    }
}
