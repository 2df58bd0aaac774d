package dev.ringway.cli.launch;

import dev.ringway.internal.support.Backoff;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Ends processes and their descendants, with SIGTERM first and SIGKILL after a grace period. Any thread may use one.
 */
final class ProcessTerminator {
    private static final Duration GRACE = Duration.ofSeconds(2);

    private final Set<ProcessHandle> known = ConcurrentHashMap.newKeySet();

    void add(ProcessHandle process) {
        known.add(process);
    }

    /** Notes the descendants, which can no longer be found once their parent has died. */
    void findDescendants() {
        known.removeIf(process -> !process.isAlive());
        List.copyOf(known).forEach(process -> process.descendants().forEach(known::add));
    }

    void terminateAll() {
        findDescendants();
        known.forEach(ProcessHandle::destroy);
        if (!awaitEnd()) {
            findDescendants();
            known.forEach(ProcessHandle::destroyForcibly);
            awaitEnd();
        }
    }

    private boolean awaitEnd() {
        return Backoff.await(GRACE, () -> known.stream().noneMatch(ProcessTerminator::isRunning));
    }

    /** An orphan stays a zombie, without a command, in a container whose first process does not wait for it. */
    private static boolean isRunning(ProcessHandle process) {
        return process.isAlive() && process.info().command().isPresent();
    }
}
