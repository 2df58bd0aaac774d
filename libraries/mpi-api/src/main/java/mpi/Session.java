package mpi;

import dev.ringway.CollectiveException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One rank's use of MPI, from {@code Init} to {@code Finalize}. It owns the rank's groups. Any thread may use it. */
final class Session {
    final int worldRank;
    final Communicator world;

    /** The group in which ranks wait for each other at the end, when the program's own are closed. */
    private final dev.ringway.Group last;

    private final Set<Communicator> communicators = ConcurrentHashMap.newKeySet();

    /** The windows that have not been freed. They serve the other ranks until those have finished too. */
    final Set<WindowTarget> windows = ConcurrentHashMap.newKeySet();

    private volatile boolean ended;

    Session(dev.ringway.Group everyone) {
        this.worldRank = everyone.rank();
        this.last = everyone.duplicate();
        this.world = open(everyone, IntStream.range(0, everyone.size()).toArray());
    }

    Communicator open(dev.ringway.Group group, int[] members) {
        Communicator communicator = new Communicator(this, group, members);
        communicators.add(communicator);
        return communicator;
    }

    void close(Communicator communicator) {
        communicators.remove(communicator);
        communicator.group.close();
    }

    boolean hasEnded() {
        return ended;
    }

    private List<Operation> running() {
        return communicators.stream()
                .flatMap(communicator -> communicator.running().stream())
                .toList();
    }

    void awaitBufferedSends() {
        for (Operation operation : running()) {
            if (operation.kind == Operation.Kind.BUFFERED_SEND) {
                var _ = operation.await();
            }
        }
    }

    /** Fails every call on every rank. */
    void abort(Throwable cause) {
        communicators.forEach(communicator -> communicator.group.abort(cause));
        windows.forEach(window -> window.group.abort(cause));
        last.abort(cause);
    }

    /**
     * Lets the running sends end, leaves every communicator, and waits for the other ranks. Leaving first means that a
     * rank which still needs this one is told so at once.
     */
    void end() {
        ended = true;
        dev.ringway.Request everyone = null;
        try {
            everyone = last.async().barrier();
        } catch (CollectiveException e) {
            // A rank is lost, which has been reported to the calls that needed it.
        }
        for (Operation operation : running()) {
            operation.cancel();
            awaitQuietly(operation.call, everyone);
        }
        communicators.forEach(this::close);
        awaitQuietly(everyone, null);
        windows.forEach(WindowTarget::close);
        last.close();
    }

    /** Waits for a call that the program has no more use for, unless every rank has come to its end first. */
    private static void awaitQuietly(dev.ringway.@Nullable Request call, dev.ringway.@Nullable Request everyone) {
        try {
            if (call != null) {
                var _ = dev.ringway.Request.awaitAny(everyone == null ? List.of(call) : List.of(call, everyone));
            }
        } catch (CollectiveException e) {
            // This rank's work is done, and the launcher reports a rank that has died.
        }
    }
}
