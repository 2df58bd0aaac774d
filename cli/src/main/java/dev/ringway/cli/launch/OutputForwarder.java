package dev.ringway.cli.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ringway.internal.support.Log;
import dev.ringway.internal.support.Uninterruptibles;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;

/** Copies one of a rank's outputs to the launcher's, a whole line at a time, on a thread of its own. */
final class OutputForwarder {
    static final String UNCAUGHT = "Exception in thread \"main\"";

    /** Past this length a line is broken, so that output without line ends needs no more memory. */
    private static final int MAX_LINE_BYTES = 16 << 20;

    private static final int LINES_KEPT = 40;

    /** Both outputs share one lock, because they often are the same terminal or pipe. */
    private static final Object OUTPUT = new Object();

    private final byte[] tag;
    private final PrintStream to;
    private final Thread thread;
    private final ArrayDeque<String> tail = new ArrayDeque<>();

    OutputForwarder(InputStream from, String tag, PrintStream to) {
        this.tag = tag.getBytes(UTF_8);
        this.to = to;
        this.thread = Thread.ofPlatform().daemon().unstarted(() -> copy(from));
        thread.start();
    }

    private void copy(InputStream from) {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        byte[] chunk = new byte[8192];
        try (from) {
            for (int count = from.read(chunk); count >= 0; count = from.read(chunk)) {
                int start = 0;
                for (int i = 0; i < count; i++) {
                    if (chunk[i] == '\n' || line.size() + i - start == MAX_LINE_BYTES) {
                        line.write(chunk, start, i - start);
                        emit(line);
                        start = chunk[i] == '\n' ? i + 1 : i;
                    }
                }
                line.write(chunk, start, count - start);
            }
        } catch (IOException closed) {
            Log.debug("a rank's output has ended", closed);
        }
        if (line.size() > 0) {
            emit(line);
        }
    }

    private void emit(ByteArrayOutputStream line) {
        byte[] bytes = line.toByteArray();
        line.reset();
        String text = new String(bytes, 0, Math.min(bytes.length, 2000), UTF_8);
        // The JVM prints this warning because of a flag that the launcher itself has set.
        if (text.equals("WARNING: Using incubator modules: jdk.incubator.vector")) {
            return;
        }
        synchronized (OUTPUT) {
            to.writeBytes(ByteBuffer.allocate(tag.length + bytes.length + 1)
                    .put(tag)
                    .put(bytes)
                    .put((byte) '\n')
                    .array());
            to.flush();
            if (text.startsWith(UNCAUGHT)) {
                tail.clear();
            } else if (tail.size() == LINES_KEPT && text.startsWith("\t")) {
                return;
            } else if (tail.size() == LINES_KEPT) {
                tail.remove();
            }
            tail.add(text);
        }
    }

    /** Returns the last lines, from the start of an uncaught exception if there was one. */
    List<String> tail() {
        synchronized (OUTPUT) {
            return List.copyOf(tail);
        }
    }

    /** Waits for the output of a rank that has ended. A process that it left running may hold the pipe open. */
    void drain() {
        Uninterruptibles.await(Duration.ofSeconds(30), thread::join);
    }
}
