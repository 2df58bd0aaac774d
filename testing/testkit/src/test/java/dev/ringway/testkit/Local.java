package dev.ringway.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.ringway.CollectiveException;
import dev.ringway.Group;
import dev.ringway.GroupConfig;
import dev.ringway.internal.support.Uninterruptibles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** Runs ranks as threads, for tests. */
final class Local {
    static final GroupConfig CONFIG = GroupConfig.fromEnvironment().withTimeout(Duration.ofMinutes(2));

    private Local() {}

    static void run(int size, Consumer<Group> body) {
        Group.runLocal(size, CONFIG, body);
    }

    /** Runs a body that has to fail on every rank, and returns the failures in rank order. */
    static List<CollectiveException> failures(int size, GroupConfig config, Consumer<Group> body) {
        CollectiveException[] failures = new CollectiveException[size];
        Group.runLocal(
                size,
                config,
                group -> failures[group.rank()] =
                        catchThrowableOfType(CollectiveException.class, () -> body.accept(group)));
        assertThat(failures).doesNotContainNull();
        return List.of(failures);
    }

    /** Runs a rank on a thread of its own. */
    static <T> CompletableFuture<T> start(Callable<T> rank) {
        CompletableFuture<T> result = new CompletableFuture<>();
        Thread.ofPlatform().daemon().start(() -> {
            try {
                result.complete(rank.call());
            } catch (Throwable e) {
                result.completeExceptionally(e);
            }
        });
        return result;
    }

    static void sleep(long millis) {
        Uninterruptibles.await(Duration.ofMillis(millis), new CountDownLatch(1));
    }

    static int freePort() {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Collects the library's warnings until it is closed. */
    static final class Warnings extends Handler implements AutoCloseable {
        final List<String> lines = new CopyOnWriteArrayList<>();

        private final Logger logger = Logger.getLogger("dev.ringway");

        Warnings() {
            logger.addHandler(this);
        }

        @Override
        public void publish(LogRecord entry) {
            lines.add(entry.getMessage());
        }

        @Override
        public void flush() {}

        @Override
        public void close() {
            logger.removeHandler(this);
        }
    }
}
