package dev.ringway.testkit;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.ringway.Buffer;
import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.ReduceOp;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.locks.LockSupport;

/** A rank that sums until it is told to stop, shrinking past lost peers if asked to, and checks every result. */
final class Worker {
    private Worker() {}

    /** Takes {@code shrink} or {@code fail}, and stops when rank 0 of its group has read a line. */
    public static void main(String[] arguments) throws IOException {
        Group group;
        try {
            group = Group.join();
        } catch (CollectiveException e) {
            report(e);
            return;
        }
        while (true) {
            try (Group current = group) {
                try {
                    work(current);
                    System.out.println("finished with " + current.size());
                    return;
                } catch (CollectiveException e) {
                    report(e);
                    if (!arguments[0].equals("shrink") || e.reason() != Reason.PEER_LOST) {
                        return;
                    }
                    group = current.shrink();
                }
            } catch (CollectiveException e) {
                System.out.println("refused: " + e.getMessage());
                return;
            }
        }
    }

    private static void report(CollectiveException e) {
        System.out.println(
                "failed " + e.reason() + " " + e.ranks() + " at " + System.currentTimeMillis() + ": " + e.getMessage());
    }

    private static void work(Group group) throws IOException {
        Buffer shared = group.allocate(DataType.INT32, 40_000);
        Buffer heap = Buffer.of(new int[40_000]);
        for (int turn = 0; group.allReduce(System.in.available(), ReduceOp.MAX) == 0; turn++) {
            MemorySegment data = (turn % 2 == 0 ? shared : heap).segment();
            int count = 1 + turn * 7919 % 40_000;
            for (int i = 0; i < count; i++) {
                data.setAtIndex(JAVA_INT, i, turn + i * (group.rank() + 1));
            }
            group.allReduce((turn % 2 == 0 ? shared : heap).slice(0, count), ReduceOp.SUM);
            for (int i = 0; i < count; i++) {
                if (data.getAtIndex(JAVA_INT, i) != turn * group.size() + i * (group.size() * (group.size() + 1) / 2)) {
                    throw new AssertionError("a wrong sum in turn " + turn);
                }
            }
            if (turn == 3) {
                System.out.println("working with " + group.size());
            }
            // Leaves the CPU to the test.
            LockSupport.parkNanos(200_000);
        }
    }
}
