package dev.ringway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.ringway.internal.call.CallTracer;
import dev.ringway.internal.call.TraceBuffer;
import dev.ringway.internal.call.TracedCall;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MarkTest {
    private record Interval(double start, double end) {
        static Interval of(String trace, String name, String category, int rank) {
            Matcher event = Pattern.compile(Pattern.quote("{\"name\":\"" + name + "\",\"cat\":\"" + category)
                            + "\",\"ph\":\"X\",\"pid\":" + rank + ",\"tid\":\\d+,\"ts\":([0-9.]+),\"dur\":([0-9.]+)")
                    .matcher(trace);
            assertThat(event.find()).as(name + " of rank " + rank).isTrue();
            double start = Double.parseDouble(event.group(1));
            Interval interval = new Interval(start, start + Double.parseDouble(event.group(2)));
            assertThat(event.find()).as("a second " + name).isFalse();
            return interval;
        }

        boolean holds(Interval other) {
            return start <= other.start && other.end <= end;
        }
    }

    @Test
    void marksSurroundTheirCallsInTheTrace(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("trace.json");

        Group.runLocal(2, GroupConfig.fromEnvironment().withProfile(file), world -> {
            try (Mark _ = world.mark("solve");
                    Mark inner = world.mark("a \"step\" of é")) {
                world.scan(Buffer.of(new int[1]), Buffer.of(new int[1]), ReduceOp.SUM);
                inner.close();
            }
        });

        String trace = Files.readString(file);
        for (int rank = 0; rank < 2; rank++) {
            Interval step = Interval.of(trace, "a \\u0022step\\u0022 of \\u00e9", "mark", rank);
            assertThat(Interval.of(trace, "solve", "mark", rank).holds(step)).isTrue();
            assertThat(step.holds(Interval.of(trace, "scan", "collective", rank)))
                    .isTrue();
        }
    }

    @Test
    void aLongMarkSurvivesSampling() {
        AtomicLong clock = new AtomicLong();
        CallTracer tracer = new CallTracer(clock::get);
        TraceBuffer buffer = tracer.open(2048);

        try (Mark _ = tracer.mark("whole")) {
            for (int i = 0; i < 100_000; i++) {
                tracer.mark("part").close();
                clock.addAndGet(1000);
            }
        }

        List<TracedCall> kept = tracer.take(buffer, Integer.MAX_VALUE);
        assertThat(kept).hasSizeLessThan(2048);
        assertThat(kept.getLast().name()).isEqualTo("whole");
        assertThat(kept.getLast().weight()).isEqualTo(1);
    }

    @Test
    void aNameIsCheckedWithoutAProfileToo() {
        Group.runLocal(1, world -> {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> world.mark(""))
                    .withMessageContaining("1 to 200 characters");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> world.mark("x".repeat(201)))
                    .withMessageContaining("has 201");
        });
    }
}
