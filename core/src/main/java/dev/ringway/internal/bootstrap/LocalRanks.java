package dev.ringway.internal.bootstrap;

import static java.util.Objects.requireNonNull;

import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.Group;
import dev.ringway.GroupConfig;
import dev.ringway.Rendezvous;
import dev.ringway.internal.support.Deadline;
import dev.ringway.internal.support.Uninterruptibles;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;

/** Runs the ranks of a group as threads. They find each other and communicate just as processes do. */
public final class LocalRanks implements Rendezvous {
    private static final int MAX_RANKS = 1024;

    /**
     * How long the other ranks get to end after a failure, before they are interrupted, and again before they are left.
     */
    private static final Duration GRACE = Duration.ofSeconds(10);

    private final CompletableFuture<byte[]> invitation = new CompletableFuture<>();
    private final List<Thread> threads = new ArrayList<>();
    private final Queue<Throwable> failures = new ConcurrentLinkedQueue<>();
    private final CountDownLatch running;
    private final CountDownLatch endedOrFailed = new CountDownLatch(1);

    private LocalRanks(int size) {
        running = new CountDownLatch(size);
    }

    public static void run(int size, GroupConfig config, Consumer<Group> body) {
        if (size < 1 || size > MAX_RANKS) {
            throw new IllegalArgumentException("runLocal takes 1 to " + MAX_RANKS + " ranks, not " + size);
        }
        requireNonNull(body, "body");
        LocalRanks ranks = new LocalRanks(size);
        GroupConfig local = config.withRendezvous(ranks)
                .withLate(false)
                .with("LOCAL_RANK", "")
                .with("LOCAL_WORLD_SIZE", Integer.toString(size));
        for (int rank = 0; rank < size; rank++) {
            GroupConfig own = local.withRank(rank, size);
            ranks.threads.add(
                    Thread.ofPlatform().name("ringway-rank-" + rank).daemon().unstarted(() -> ranks.work(own, body)));
        }
        ranks.threads.forEach(Thread::start);
        ranks.await();
    }

    private void work(GroupConfig config, Consumer<Group> body) {
        try (Group group = Group.join(config)) {
            try {
                body.accept(group);
            } catch (Throwable e) {
                failures.add(e);
                group.abort(e);
            }
        } catch (Throwable e) {
            failures.add(e);
            invitation.completeExceptionally(e);
        } finally {
            running.countDown();
            if (running.getCount() == 0 || !failures.isEmpty()) {
                endedOrFailed.countDown();
            }
        }
    }

    private void await() {
        boolean interrupted = false;
        try {
            // The ranks may work for as long as they like: each of their own waits has a deadline.
            endedOrFailed.await();
        } catch (InterruptedException e) {
            interrupted = true;
            failures.add(new CollectiveException(Reason.ABORTED, List.of(), "runLocal was interrupted", e));
        }
        if (interrupted || !Uninterruptibles.await(GRACE, running)) {
            threads.forEach(Thread::interrupt);
        }
        Deadline deadline = Deadline.after(GRACE);
        threads.forEach(thread -> Uninterruptibles.await(deadline.left(), thread::join));
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        if (!failures.isEmpty()) {
            // A rank that closes a sub-group as it unwinds can fail the others before its own exception arrives here.
            LocalRanks.<RuntimeException>rethrow(
                    failures.stream().filter(LocalRanks::isCause).findFirst().orElse(failures.element()));
        }
    }

    private static boolean isCause(Throwable failure) {
        return !(failure instanceof CollectiveException collective) || collective.reason() != Reason.PEER_LOST;
    }

    /** Throws the failure unwrapped, even if it is a checked exception, as Kotlin and Scala can throw. */
    @SuppressWarnings("unchecked")
    private static <T extends Throwable> void rethrow(Throwable failure) throws T {
        throw (T) failure;
    }

    @Override
    public void publish(byte[] published) {
        invitation.complete(published);
    }

    @Override
    public Optional<byte[]> fetch(Duration limit) throws IOException {
        try {
            return Optional.of(invitation.get(limit.toNanos(), TimeUnit.NANOSECONDS));
        } catch (TimeoutException e) {
            return Optional.empty();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        } catch (ExecutionException e) {
            throw new CollectiveException(Reason.PEER_LOST, List.of(), "another rank failed to join", e);
        }
    }
}
