package dev.ringway.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.ringway.Buffer;
import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.ReduceOp;
import dev.ringway.Request;
import dev.ringway.harness.Tools;
import dev.ringway.internal.support.Uninterruptibles;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Every failure reaches every member at once, whatever call it interrupts. */
class FailureSpreadTest {
    private static final int SIZE = 3;
    private static final int TRIALS_AT_ONCE = 8;

    private static final List<Consumer<Group>> CALLS = List.of(
            Group::barrier,
            group -> group.allReduce(Buffer.of(new float[100_000]), ReduceOp.SUM),
            group -> group.allReduce(List.of(Buffer.of(new int[3]), Buffer.of(new double[9000])), ReduceOp.MAX),
            group -> group.async().broadcast(Buffer.of(new long[20_000]), 1).await(),
            group -> group.allToAllBytes(Collections.nCopies(SIZE, new byte[5000])),
            group -> group.sendReceive(
                    Buffer.of(new byte[100_000]),
                    (group.rank() + 1) % SIZE,
                    0,
                    Buffer.of(new byte[100_000]),
                    Group.ANY_SOURCE,
                    0),
            group -> Request.awaitAny(List.of(group.async().barrier())),
            group -> {
                try (Buffer shared = group.allocate(DataType.INT32, 30_000)) {
                    group.scan(shared, shared, ReduceOp.SUM);
                }
            },
            group -> group.duplicate().close(),
            group -> group.split(group.rank() % 2, 0).close());

    @Test
    void noMemberWaitsForATimeOutAfterAnInterruptOrAnAbort() throws Exception {
        try (ExecutorService trials = Executors.newFixedThreadPool(TRIALS_AT_ONCE)) {
            List<Future<?>> results = IntStream.range(0, Tools.FULL ? 10_000 : 100)
                    .<Future<?>>mapToObj(seed -> trials.submit(() -> trial(seed)))
                    .toList();
            for (Future<?> result : results) {
                result.get();
            }
        }
    }

    private static void trial(int seed) {
        Random random = new Random(seed);
        Consumer<Group> call = CALLS.get(seed % CALLS.size());
        int victim = random.nextInt(SIZE);
        long delayMicros = random.nextInt(20_000);
        boolean interrupts = random.nextBoolean();
        CountDownLatch failed = new CountDownLatch(SIZE);
        List<CollectiveException> failures =
                Local.failures(SIZE, Local.CONFIG.withTimeout(Duration.ofSeconds(30)), group -> {
                    Thread caller = Thread.currentThread();
                    if (group.rank() == victim) {
                        CompletableFuture.delayedExecutor(delayMicros, TimeUnit.MICROSECONDS, Runnable::run)
                                .execute(
                                        interrupts ? caller::interrupt : () -> group.abort(new IOException("gave up")));
                    }
                    try {
                        while (true) {
                            call.accept(group);
                        }
                    } finally {
                        // The group stays open, so that no rank learns of the failure only because another has left.
                        failed.countDown();
                        Uninterruptibles.await(Duration.ofMinutes(1), failed);
                    }
                });
        assertThat(failures).as("seed %d", seed).allMatch(failure -> failure.reason() == Reason.ABORTED);
    }

    @SuppressWarnings("unchecked")
    private static <T extends Throwable> void raise(Throwable thrown) throws T {
        throw (T) thrown;
    }

    @Test
    void anyThrowableFromAnOperatorAbortsTheGroup() {
        for (Throwable thrown : List.of(new IOException("no such table"), new StackOverflowError("no such table"))) {
            ReduceOp op = ReduceOp.of("reads", (_, _, _) -> raise(thrown));
            for (boolean async : new boolean[] {false, true}) {
                List<CollectiveException> failures = Local.failures(2, Local.CONFIG, group -> {
                    if (async) {
                        group.async()
                                .reduce(Buffer.of(new int[9]), Buffer.of(new int[9]), op, 0)
                                .await();
                    } else {
                        group.reduce(Buffer.of(new int[9]), Buffer.of(new int[9]), op, 0);
                    }
                    group.barrier();
                });
                assertThat(failures).allSatisfy(failure -> assertThat(failure).hasMessageContaining("no such table"));
                assertThat(failures.getFirst().getCause()).isSameAs(thrown);
            }
        }
    }

    @Test
    void anErrorOnTheControlThreadFailsTheGroup() {
        Logger logger = Logger.getLogger("dev.ringway");
        // The control thread logs the warning of a slow rank.
        logger.setFilter(entry -> {
            if (entry.getMessage().contains("has waited")) {
                throw new NoClassDefFoundError("a broken logger");
            }
            return false;
        });
        try {
            assertThat(Local.failures(
                            2,
                            Local.CONFIG.with("RINGWAY_WARN_AFTER", "1s"),
                            group -> group.probe(Group.ANY_SOURCE, 0)))
                    .allSatisfy(failure ->
                            assertThat(failure).hasMessageContainingAll("control thread", "a broken logger"));
        } finally {
            logger.setFilter(null);
        }
    }

    @Test
    void closeEndsAShrinkThatWaits() {
        CountDownLatch ended = new CountDownLatch(1);
        Local.run(2, group -> {
            if (group.rank() == 0) {
                CompletableFuture.delayedExecutor(300, TimeUnit.MILLISECONDS).execute(group::close);
                assertThatThrownBy(group::shrink).hasMessageContaining("closed");
                ended.countDown();
            } else {
                assertThat(Uninterruptibles.await(Duration.ofMinutes(1), ended)).isTrue();
            }
        });
    }

    @Test
    void closingAnAllocationThatAPeerIsYetToReadCostsNoRank() {
        CountDownLatch closed = new CountDownLatch(1);
        Local.run(3, group -> {
            Buffer in = group.allocate(DataType.INT8, 1 << 20);
            Buffer out = Buffer.of(new byte[3 << 20]);
            group.allGather(in, out);
            Throwable failure = catchThrowable(() -> {
                if (group.rank() != 0) {
                    Uninterruptibles.await(Duration.ofMinutes(1), closed);
                }
                Request request = group.async().allGather(in, out);
                if (group.rank() == 0) {
                    Local.sleep(100);
                    in.close();
                    closed.countDown();
                }
                request.await();
            });
            assertThat(String.valueOf(failure)).doesNotContain("PEER_LOST");
            try (Group rest = group.shrink()) {
                assertThat(rest.size()).isEqualTo(3);
            }
        });
    }

    @Test
    void aClosedGroupIsNotKeptInMemory() {
        Local.run(2, world -> {
            shrinkOften(world, 20);
            long before = usedHeap();
            world.barrier();
            shrinkOften(world, 500);
            Local.sleep(1500);
            // Each rank remembers its last words to some thousands of groups, in a few hundred bytes each.
            assertThat(usedHeap() - before).isLessThan(1 << 20);
            world.barrier();
        });
    }

    private static void shrinkOften(Group first, int rounds) {
        Group group = first.duplicate();
        for (int round = 0; round < rounds; round++) {
            try (Group old = group) {
                old.abort(new IOException("again"));
                group = old.shrink();
            }
        }
        group.close();
    }

    private static long usedHeap() {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
