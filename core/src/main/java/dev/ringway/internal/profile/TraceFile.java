package dev.ringway.internal.profile;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import dev.ringway.internal.call.TracedCall;
import dev.ringway.internal.health.control.Member;
import dev.ringway.internal.support.Json;
import dev.ringway.internal.support.Log;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Writes slices in the Chrome trace-event format. Each write ends the file properly, and the next overwrites that
 * ending, so the file is valid JSON whenever its writer dies. Owned by one thread.
 */
final class TraceFile implements CallMatcher.Sink, AutoCloseable {
    private static final long MAX_BYTES = 1L << 30;
    private static final int MAX_BUFFERED = 1 << 20;
    private static final String ENDING = "\n]}\n";

    /** A late rank has no rank in the job, so its process gets a number from here up. */
    private static final int FIRST_LATE_PID = 100_000;

    final Path path;
    private final FileChannel file;
    private final StringBuilder events = new StringBuilder();
    private final Set<Long> named = new HashSet<>();
    private final Set<Integer> withMarks = new HashSet<>();

    /** The time 0 of the trace, on this process's monotonic clock. */
    private final long originNanos;

    private boolean stopped;

    /** Opens the file. If an earlier collector of this job has written it, this one appends. */
    private TraceFile(Path path, FileChannel file, long job, long jobStartNanos) throws IOException {
        this.path = path;
        this.file = file;
        long nowMicros = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
        long nowNanos = System.nanoTime();
        String opening = "{\"otherData\":{\"job\":\"" + Long.toHexString(job) + "\",\"originEpochMicros\":";
        ByteBuffer start = ByteBuffer.allocate(128);
        file.read(start, 0);
        Matcher earlier =
                Pattern.compile(Pattern.quote(opening) + "([0-9]+)").matcher(new String(start.array(), US_ASCII));
        if (earlier.lookingAt()) {
            originNanos = nowNanos - 1000 * (nowMicros - Long.parseLong(earlier.group(1)));
        } else {
            originNanos = jobStartNanos;
            // Every later event starts with a comma, so the list begins with one that says nothing.
            writeAt(
                    0,
                    opening + (nowMicros - (nowNanos - jobStartNanos) / 1000) + "},\"traceEvents\":[\n"
                            + "{\"name\":\"process_sort_index\",\"ph\":\"M\",\"pid\":0,\"args\":{\"sort_index\":0}}");
        }
    }

    /** Opens a job's trace. If another job is writing to that path, the job's number is added to the name. */
    static TraceFile open(Path path, long job, long jobStartNanos) throws IOException {
        Files.createDirectories(requireNonNull(path.toAbsolutePath().getParent()));
        FileChannel file =
                FileChannel.open(path, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE);
        try {
            if (tryLock(file)) {
                return new TraceFile(path, file, job, jobStartNanos);
            }
        } catch (IOException e) {
            file.close();
            throw e;
        }
        file.close();
        String name = String.valueOf(path.getFileName());
        return open(
                path.resolveSibling(name.replaceFirst("(\\.json)?$", "-" + Long.toHexString(job) + ".json")),
                job,
                jobStartNanos);
    }

    private static boolean tryLock(FileChannel file) {
        try {
            return file.tryLock() != null;
        } catch (OverlappingFileLockException heldInThisProcess) {
            return false;
        } catch (IOException fileSystemHasNoLocks) {
            return true;
        }
    }

    @Override
    public void slice(Slice slice, long waitingNanos) {
        if (stopped) {
            return;
        }
        TracedCall call = slice.call();
        int pid = processOf(slice.member());
        begin(call.name(), call.number() > 0 ? "collective" : "message", pid, slice, slice.duration());
        events.append(",\"args\":{\"type\":\"")
                .append(call.type())
                .append("\",\"bytes\":")
                .append(call.bytes());
        Json.append(events.append(",\"backend\":"), call.backend());
        events.append(",\"algorithm\":\"")
                .append(call.algorithm())
                .append("\",\"group\":\"")
                .append(Long.toHexString(call.group()));
        events.append("\",\"call\":").append(call.number());
        micros(",\"waitingMicros\":", waitingNanos);
        micros(",\"movingMicros\":", slice.duration() - waitingNanos);
        events.append(call.weight() > 1 ? ",\"standsFor\":" + call.weight() : "")
                .append(call.failed() ? ",\"failed\":true}}" : "}}");
        if (waitingNanos >= 1000) {
            begin("waiting", "waiting", pid, slice, waitingNanos);
            events.append('}');
        }
        flushIfFull();
    }

    @Override
    public void mark(Slice slice) {
        if (stopped) {
            return;
        }
        int pid = processOf(slice.member());
        if (withMarks.add(pid)) {
            long thread = threadOf(pid, slice.track());
            describe("thread_name", pid, thread, Json.object("name", "marks"));
            describe("thread_sort_index", pid, thread, Json.object("sort_index", -1));
        }
        begin(slice.call().name(), "mark", pid, slice, slice.duration());
        events.append(
                slice.call().weight() > 1
                        ? ",\"args\":{\"standsFor\":" + slice.call().weight() + "}}"
                        : "}");
        flushIfFull();
    }

    private void describe(String property, int pid, long thread, Object value) {
        Json.append(
                events.append(",\n"),
                Json.object("name", property, "ph", "M", "pid", pid, "tid", thread, "args", value));
    }

    /** Returns a member's process in the trace, which is named when it first appears. */
    private int processOf(Member member) {
        int pid = member.firstRank() != Member.LATE
                ? member.firstRank()
                : FIRST_LATE_PID + Math.floorMod(member.incarnation(), 900_000);
        if (named.add(member.incarnation())) {
            String name = member.firstRank() == Member.LATE ? member.nameInJob() : member.nameInJob() + ", " + member;
            Json.append(
                    events.append(",\n"),
                    Json.object("name", "process_name", "ph", "M", "pid", pid, "args", Json.object("name", name)));
        }
        return pid;
    }

    private void flushIfFull() {
        if (events.length() > MAX_BUFFERED) {
            flush();
        }
    }

    private void begin(String name, String category, int pid, Slice slice, long nanos) {
        Json.append(events.append(",\n{\"name\":"), name).append(",\"cat\":\"").append(category);
        events.append("\",\"ph\":\"X\",\"pid\":")
                .append(pid)
                .append(",\"tid\":")
                .append(threadOf(pid, slice.track()));
        // Another host's clock is only known roughly, so a slice may begin before time 0. That part is cut off.
        long start = Math.max(0, slice.start() - originNanos);
        long end = Math.max(0, slice.start() + nanos - originNanos);
        micros(",\"ts\":", start);
        micros(",\"dur\":", end - start);
    }

    /** Viewers take a thread's number to be unique across processes, and thread 0 to be idle. */
    private static long threadOf(int pid, int track) {
        return (pid + 1L) * 100 + track;
    }

    private void micros(String key, long nanos) {
        long fraction = nanos % 1000;
        events.append(key)
                .append(nanos / 1000)
                .append(fraction < 10 ? ".00" : fraction < 100 ? ".0" : ".")
                .append(fraction);
    }

    /** Writes the slices so far. A trace that cannot grow is left as it is, and the job goes on. */
    void flush() {
        if (events.isEmpty()) {
            return;
        }
        long end = 0;
        try {
            end = file.size() - ENDING.length();
            if (end + events.length() > MAX_BYTES) {
                throw new IOException("it has reached its limit of " + (MAX_BYTES >> 30) + " GiB");
            }
            writeAt(end, events.toString());
        } catch (IOException e) {
            stop(end, e);
        }
        events.setLength(0);
    }

    private void stop(long end, IOException cause) {
        stopped = true;
        try {
            if (end > 0) {
                writeAt(end, "");
            }
        } catch (IOException e) {
            cause.addSuppressed(e);
        }
        Log.warn("the trace " + path + " ends here: " + cause.getMessage());
    }

    private void writeAt(long position, String text) throws IOException {
        ByteBuffer bytes = ByteBuffer.wrap((text + ENDING).getBytes(US_ASCII));
        while (bytes.hasRemaining()) {
            file.write(bytes, position + bytes.position());
        }
        file.truncate(position + bytes.limit());
    }

    @Override
    public void close() throws IOException {
        try (file) {
            flush();
        }
    }
}
