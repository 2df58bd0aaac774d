package mpi;

import static mpi.Worlds.assertFails;
import static mpi.Worlds.ints;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.GroupConfig;
import java.nio.LongBuffer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class WinTest {
    @Test
    void fencedAccessesReachArraysWithGaps() {
        Worlds.run(3, world -> {
            int me = world.getRank();
            int[] matrix = new int[9];
            Win win = new Win(matrix, 9, 1, MPI.INFO_NULL, world);
            win.fence(0);
            Datatype column = Datatype.createVector(2, 1, 3, MPI.INT);
            for (int rank = 0; rank < 3; rank++) {
                win.put(new int[] {10 + me, 20 + rank}, 2, MPI.INT, rank, me, 1, column);
                for (int i = 0; i < 400; i++) {
                    win.accumulate(new int[] {1, me, rank}, 3, MPI.INT, rank, 6, 3, MPI.INT, MPI.SUM);
                }
            }
            win.fence(0);
            assertThat(matrix).containsExactly(10, 11, 12, 20 + me, 20 + me, 20 + me, 1200, 1200, 1200 * me);
            int[] got = new int[2];
            win.get(got, 2, MPI.INT, 2 - me, 1, 1, column);
            win.fence(MPI.MODE_NOSUCCEED);
            assertThat(got).containsExactly(11, 22 - me);
            assertFails(MPI.ERR_RMA_SYNC, "must follow a fence", () -> win.get(got, 1, MPI.INT, 0, 0, 1, MPI.INT));
            win.free();
            assertFails(MPI.ERR_WIN, "freed", () -> win.fence(0));
        });
    }

    @Test
    void locksExcludeAndAtomicsAreAtomic() {
        Worlds.run(3, world -> {
            LongBuffer counters = MPI.newLongBuffer(3);
            Win win = new Win(counters, 3, 1, MPI.INFO_NULL, world);
            long[] seen = new long[1];
            long[] tickets = new long[2];
            for (int i = 0; i < 10; i++) {
                win.lock(MPI.LOCK_EXCLUSIVE, 0, 0);
                win.rGet(seen, 1, MPI.LONG, 0, 0, 1, MPI.LONG).waitFor();
                win.put(new long[] {seen[0] + 1}, 1, MPI.LONG, 0, 0, 1, MPI.LONG);
                win.unlock(0);
                win.lockAll(0);
                win.fetchAndOp(new long[] {1}, seen, MPI.LONG, 0, 1, MPI.SUM);
                win.flush(0);
                tickets[0] += seen[0];
                win.compareAndSwap(new long[] {i + 1}, new long[] {i}, seen, MPI.LONG, 0, 2);
                win.unlockAll();
                tickets[1] += seen[0] == i ? 1 : 0;
            }
            world.allReduce(tickets, 2, MPI.LONG, MPI.SUM);
            assertThat(tickets).containsExactly(29 * 30 / 2, 10);
            win.free();
            assertThat(counters.get(0)).isEqualTo(world.getRank() == 0 ? 30 : 0);
        });
    }

    @Test
    void anEpochMayStartBeforeItsTargetPosts() {
        Worlds.run(3, world -> {
            int me = world.getRank();
            int[] own = new int[1];
            Win win = new Win(own, 1, 1, MPI.INFO_NULL, world);
            for (int round = 1; round <= 3; round++) {
                win.start(world.getGroup().incl(new int[] {(me + 1) % 3}), 0);
                win.post(world.getGroup().incl(new int[] {(me + 2) % 3}), 0);
                win.put(new int[] {10 * round + me}, 1, MPI.INT, (me + 1) % 3, 0, 1, MPI.INT);
                win.complete();
                win.waitFor();
                assertThat(own).containsExactly(10 * round + (me + 2) % 3);
            }
        });
    }

    @Test
    void anAccessPastTheEndIsRefused() {
        Worlds.run(2, world -> {
            int other = 1 - world.getRank();
            Win fixed = new Win(new int[4], 4, 2, MPI.INFO_NULL, world);
            fixed.fence(0);
            assertFails(
                    MPI.ERR_DISP,
                    "16 bytes that rank " + other,
                    () -> fixed.put(new int[3], 3, MPI.INT, other, 1, 3, MPI.INT));
            fixed.free();

            Win dynamic = new Win(MPI.INFO_NULL, world);
            dynamic.attach(new int[1], 4);
            dynamic.attach(ints(2, i -> 10 * other + i), 8);
            dynamic.fence(0);
            int[] got = new int[1];
            dynamic.rGet(got, 1, MPI.INT, other, 8, 1, MPI.INT).waitFor();
            assertThat(got).containsExactly(10 * world.getRank() + 1);
            dynamic.put(got, 1, MPI.INT, other, 12, 1, MPI.INT);
            assertFails(MPI.ERR_DISP, "in the window of rank " + other, dynamic::flushAll);
            dynamic.free();
        });
    }

    @Test
    @Tag("long")
    void anIdleWindowOutlastsTheTimeOut() {
        Worlds.run(2, GroupConfig.fromEnvironment().withTimeout(Duration.ofSeconds(2)), world -> {
            Win win = new Win(new int[] {world.getRank() + 1}, 1, 1, MPI.INFO_NULL, world);
            var _ = new CompletableFuture<>()
                    .completeOnTimeout(0, 7, java.util.concurrent.TimeUnit.SECONDS)
                    .join();
            int[] got = new int[1];
            win.fence(0);
            win.get(got, 1, MPI.INT, 1 - world.getRank(), 0, 1, MPI.INT);
            win.free();
            assertThat(got).containsExactly(2 - world.getRank());
        });
    }
}
