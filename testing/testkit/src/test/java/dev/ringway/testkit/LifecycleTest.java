package dev.ringway.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ringway.Buffer;
import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.ReduceOp;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LifecycleTest {
    @Test
    void aClosedGroupLeavesNoThreadSocketOrMapping() throws IOException {
        Consumer<Group> body = group -> {
            Buffer data = group.allocate(DataType.INT32, 100_000);
            try (Group twin = group.duplicate()) {
                twin.async().allReduce(data, ReduceOp.SUM).await();
                twin.sendReceive(data.slice(0, 1), (group.rank() + 1) % 3, 0, data.slice(1, 1), Group.ANY_SOURCE, 0);
            }
            group.close();
            assertThatIllegalStateException().isThrownBy(group::barrier).withMessageContaining("closed");
        };
        Local.run(3, body);
        long descriptors = descriptors();
        Local.run(3, body);
        Group.runLocal(3, Local.CONFIG.withTransports("tcp"), body);
        assertThat(descriptors()).isLessThanOrEqualTo(descriptors);
        assertThat(Files.readString(Path.of("/proc/self/maps"))).doesNotContain("/dev/shm/ringway-");
        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().startsWith("ringway"));
    }

    private static long descriptors() throws IOException {
        try (Stream<Path> open = Files.list(Path.of("/proc/self/fd"))) {
            return open.count();
        }
    }

    @Test
    void runLocalThrowsTheFirstFailure() {
        IllegalStateException first = new IllegalStateException("out of cheese");
        assertThatThrownBy(() -> Local.run(4, group -> {
                    if (group.rank() == 2) {
                        throw first;
                    }
                    group.barrier();
                }))
                .isSameAs(first);
    }

    @Test
    void anAbortFromAnyThreadReachesEveryRankAndSticks() {
        assertThat(Local.failures(4, Local.CONFIG, group -> {
                    if (group.rank() == 3) {
                        Thread.startVirtualThread(() -> group.abort(new IOException("disk full")));
                    }
                    assertThatThrownBy(() -> group.receive(Buffer.of(new int[1]), Group.ANY_SOURCE, 0))
                            .isInstanceOf(CollectiveException.class);
                    group.barrier();
                }))
                .allSatisfy(failure -> {
                    assertThat(failure.reason()).isEqualTo(Reason.ABORTED);
                    assertThat(failure.ranks()).containsExactly(3);
                    assertThat(failure).hasMessageContaining("disk full");
                });
    }

    @Test
    void anInterruptAbortsTheGroup() {
        assertThat(Local.failures(2, Local.CONFIG, group -> {
                    Thread caller = Thread.currentThread();
                    if (group.rank() == 0) {
                        CompletableFuture.delayedExecutor(200, TimeUnit.MILLISECONDS)
                                .execute(caller::interrupt);
                    }
                    group.probe(Group.ANY_SOURCE, 0);
                }))
                .allSatisfy(failure -> assertThat(failure).hasMessage("rank 0 was interrupted"));
    }

    @Test
    void anOperatorThatThrowsAbortsTheGroup() {
        ReduceOp broken = ReduceOp.of("broken", (_, _, _) -> {
            throw new ArithmeticException("no sum");
        });
        assertThat(Local.failures(
                        3,
                        Local.CONFIG,
                        group -> group.reduce(Buffer.of(new int[1]), Buffer.of(new int[1]), broken, 0)))
                .allSatisfy(failure -> assertThat(failure).hasMessageContainingAll("rank 0", "no sum"));
    }

    @Test
    void aSecondCallerIsTurnedAwayAndCloseEndsTheFirst() {
        Local.run(2, group -> {
            if (group.rank() == 1) {
                assertThatThrownBy(() -> group.probe(Group.ANY_SOURCE, 0)).hasMessageContaining("closed the group");
                return;
            }
            FutureTask<Long> first = new FutureTask<>(() -> group.allReduce(1, ReduceOp.SUM));
            Thread caller = Thread.startVirtualThread(first);
            while (caller.getState() != Thread.State.TIMED_WAITING) {
                Thread.onSpinWait();
            }
            assertThatIllegalStateException().isThrownBy(group::barrier).withMessageContaining("one caller at a time");
            assertThatIllegalStateException()
                    .isThrownBy(group.async()::barrier)
                    .withMessageContaining("one caller at a time");
            group.close();
            assertThatThrownBy(first::get).hasMessageContaining("closed the group while a call was in progress");
        });
    }

    @Test
    void aChildOutlivesItsParent() {
        Local.run(4, group -> {
            try (Group half = group.split(group.rank() / 2, 0)) {
                group.barrier();
                half.barrier();
                group.close();
                assertThat(half.allReduce(1, ReduceOp.SUM)).isEqualTo(2);
            }
        });
    }

    @Test
    void survivorsShrinkPastARankThatLeft() {
        Local.run(5, group -> {
            if (group.rank() % 2 == 1) {
                assertThatThrownBy(group::barrier).isInstanceOf(CollectiveException.class);
                try (Group rest = group.shrink()) {
                    assertThat(rest.allReduce(group.rank(), ReduceOp.SUM)).isEqualTo(4);
                }
            }
        });
    }

    @Test
    void worksInAFreshClassLoaderAfterAnInterruptedFirstUse() throws Exception {
        URL core = Group.class.getProtectionDomain().getCodeSource().getLocation();
        try (URLClassLoader loader = new URLClassLoader(new URL[] {core}, ClassLoader.getPlatformClassLoader())) {
            Method runLocal = loader.loadClass(Group.class.getName()).getMethod("runLocal", int.class, Consumer.class);
            AtomicInteger ran = new AtomicInteger();
            Consumer<Object> body = _ -> ran.incrementAndGet();
            Thread.currentThread().interrupt();
            assertThatThrownBy(() -> runLocal.invoke(null, 2, body)).cause().hasMessageContaining("interrupted");
            assertThat(Thread.interrupted()).isTrue();
            ran.set(0);
            runLocal.invoke(null, 2, body);
            assertThat(ran).hasValue(2);
        }
    }

    @Test
    void callsAreJfrEventsOnlyWhenEnabled(@TempDir Path folder) throws IOException {
        for (boolean enabled : new boolean[] {false, true}) {
            try (Recording recording = new Recording()) {
                if (enabled) {
                    recording.enable("dev.ringway.Call");
                }
                recording.start();
                Local.run(2, Group::barrier);
                recording.dump(folder.resolve("calls.jfr"));
            }
            assertThat(RecordingFile.readAllEvents(folder.resolve("calls.jfr")))
                    .filteredOn(event -> event.getEventType().getName().equals("dev.ringway.Call")
                            && event.getString("call").equals("barrier()"))
                    .hasSize(enabled ? 2 : 0);
        }
    }
}
