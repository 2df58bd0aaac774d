package dev.ringway.harness;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.ReduceOp;
import dev.ringway.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.stream.IntStream;

/** What a window in host memory must do over any transport. Every rank calls {@link #check}. */
public final class WindowContract {
    /** Lengths on both sides of those at which a put leaves its request's frame, and needs several frames. */
    private static final int[] LENGTHS = {0, 1, 3, 256, 257, 16_385, 300_001};

    private static final int OFFSET = 3;

    private WindowContract() {}

    public static void check(Group group) {
        putsAndGets(group);
        signalsFollowTheirPuts(group);
        counters(group);
    }

    private static int[] dataOf(int rank, int length) {
        return IntStream.range(0, length).map(i -> 31 * i + 7 * rank + length).toArray();
    }

    private static void expect(int[] actual, int[] expected, String what) {
        int wrong = Arrays.mismatch(actual, expected);
        if (wrong >= 0) {
            throw new AssertionError(what + " of " + expected.length + " elements is wrong at " + wrong);
        }
    }

    private static int[] read(Window window, long offset, int length) {
        return window.local().slice(offset, length).segment().toArray(JAVA_INT);
    }

    private static void putsAndGets(Group group) {
        int next = (group.rank() + 1) % group.size();
        int previous = (group.rank() + group.size() - 1) % group.size();
        try (Window window = group.window(DataType.INT32, OFFSET + LENGTHS[LENGTHS.length - 1] + 1L);
                Arena arena = Arena.ofConfined()) {
            for (int length : LENGTHS) {
                int[] data = dataOf(group.rank(), length);
                window.put(Buffer.of(data), next, OFFSET);
                Arrays.fill(data, -1);
                MemorySegment back = arena.allocate(JAVA_INT, length);
                window.get(Buffer.of(back, DataType.INT32), next, OFFSET);
                expect(back.toArray(JAVA_INT), dataOf(group.rank(), length), "a get after a put");
                window.fence();
                expect(read(window, OFFSET, length), dataOf(previous, length), "a put");
                expect(read(window, 0, OFFSET), new int[OFFSET], "the start of the window");
                expect(read(window, (long) OFFSET + length, 1), new int[1], "the rest of the window");
                window.fence();
            }
        }
    }

    /** Each rank writes to its own block of every part. Only a second window's signals keep the rounds apart. */
    private static void signalsFollowTheirPuts(Group group) {
        int length = 2000;
        try (Window window = group.window(DataType.INT32, (long) length * group.size());
                Window credits = group.window(DataType.BOOL, 0)) {
            for (int round = 0; round < 20; round++) {
                for (int peer = 0; peer < group.size(); peer++) {
                    window.put(Buffer.of(dataOf(group.rank() + round, length)), peer, (long) length * group.rank());
                    window.signal(peer);
                }
                for (int peer = 0; peer < group.size(); peer++) {
                    window.awaitSignal(peer);
                    expect(read(window, (long) length * peer, length), dataOf(peer + round, length), "a signalled put");
                    credits.signal(peer);
                }
                IntStream.range(0, group.size()).forEach(credits::awaitSignal);
                window.put(Buffer.of(new int[1]), Group.NO_PEER, 0);
                window.signal(Group.NO_PEER);
                window.awaitSignal(Group.NO_PEER);
            }
        }
    }

    /** No fence comes before the end, so the owner may begin to close while the others still draw. */
    private static void counters(Group group) {
        int draws = 200;
        int[] drawn = new int[draws * group.size()];
        try (Window counter = group.window(DataType.INT64, 2)) {
            for (long value; (value = counter.fetchAdd(0, 1, 2) / 2) < drawn.length; ) {
                drawn[(int) value]++;
            }
        }
        group.allReduce(Buffer.of(drawn), ReduceOp.SUM);
        expect(drawn, IntStream.range(0, drawn.length).map(_ -> 1).toArray(), "the count of draws");
    }
}
