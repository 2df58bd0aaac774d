package dev.ringway.cli.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ringway.internal.support.Log;
import dev.ringway.internal.support.Threads;
import dev.ringway.internal.support.Uninterruptibles;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** Reads one of a rank's outputs on a thread of its own, passes it on, and keeps its last lines. */
final class OutputForwarder {
    static final String UNCAUGHT = "Exception in thread \"main\"";

    /** The JVM prints this because of a flag that the launcher itself has set. */
    private static final byte[] INCUBATOR_WARNING =
            "WARNING: Using incubator modules: jdk.incubator.vector\n".getBytes(UTF_8);

    private static final int LINES_KEPT = 40;
    private static final int LINE_BYTES_KEPT = 2000;

    /** What a pipe holds at most, and so what a rank that has ended can have left unread. */
    private static final int MAX_PIPE_BYTES = 1 << 20;

    private static final Duration SILENCE = Duration.ofMillis(250);

    private final MergedOutput.Source to;
    private final Thread thread;
    private final ArrayDeque<String> tail = new ArrayDeque<>();
    private final ByteArrayOutputStream line = new ByteArrayOutputStream();
    private final AtomicLong bytesRead = new AtomicLong();
    private volatile boolean writing;

    OutputForwarder(InputStream from, MergedOutput.Source to) {
        this.to = to;
        this.thread = Threads.daemon("ringway-output").unstarted(() -> copy(from));
        thread.start();
    }

    private void copy(InputStream from) {
        byte[] chunk = new byte[8192];
        try (from) {
            for (int count = from.read(chunk); count >= 0; count = from.read(chunk)) {
                writing = true;
                forward(chunk, count);
                bytesRead.addAndGet(count);
                writing = false;
            }
        } catch (IOException closed) {
            Log.debug("a rank's output has ended", closed);
        }
    }

    private void forward(byte[] chunk, int count) {
        int forwarded = 0;
        for (int start = 0, end = 1; end <= count; end++) {
            if (chunk[end - 1] != '\n' && end < count) {
                continue;
            }
            if (line.size() == 0 && Arrays.equals(chunk, start, end, INCUBATOR_WARNING, 0, INCUBATOR_WARNING.length)) {
                pass(chunk, forwarded, start);
                forwarded = end;
            } else {
                remember(chunk, start, end);
            }
            start = end;
        }
        pass(chunk, forwarded, count);
    }

    private void pass(byte[] chunk, int from, int end) {
        if (from < end) {
            to.write(chunk, from, end);
        }
    }

    private synchronized void remember(byte[] chunk, int start, int end) {
        boolean ends = chunk[end - 1] == '\n';
        line.write(chunk, start, Math.min(end - start - (ends ? 1 : 0), LINE_BYTES_KEPT - line.size()));
        if (!ends) {
            return;
        }
        String text = line.toString(UTF_8);
        line.reset();
        if (text.startsWith(UNCAUGHT)) {
            tail.clear();
        } else if (tail.size() == LINES_KEPT && text.startsWith("\t")) {
            return;
        } else if (tail.size() == LINES_KEPT) {
            tail.remove();
        }
        tail.add(text);
    }

    /** Returns the last lines, from the start of an uncaught exception if there was one. */
    synchronized List<String> tail() {
        return Stream.concat(tail.stream(), Stream.of(line.toString(UTF_8)).filter(text -> !text.isEmpty()))
                .toList();
    }

    /**
     * Waits for the output of a rank that has ended. A process that the rank left running may hold the pipe open, so
     * silence ends the wait too. A slow reader of the launcher's output, such as a pager, does not.
     */
    void drain() {
        long limit = bytesRead.get() + MAX_PIPE_BYTES;
        long before;
        do {
            before = bytesRead.get();
        } while (!Uninterruptibles.await(SILENCE, thread::join)
                && (writing || bytesRead.get() > before)
                && before < limit);
        to.end();
    }
}
