package dev.ringway.cli.launch;

import dev.ringway.internal.support.Backoff;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;

/** Keeps track of the ranks' descendants, and ends them when a job is stopped. Owned by the launcher's main thread. */
final class ProcessTerminator {
    private static final Duration GRACE = Duration.ofSeconds(2);

    private final Set<ProcessHandle> descendants = new HashSet<>();

    /** Notes the descendants, which can no longer be found once their parent has died. */
    void findDescendants(Collection<RankProcess> ranks) {
        descendants.removeIf(process -> !process.isAlive());
        ranks.forEach(rank -> rank.process.descendants().forEach(descendants::add));
    }

    /** Ends the descendants with SIGTERM, and then with SIGKILL. */
    void terminateDescendants() {
        descendants.forEach(ProcessHandle::destroy);
        if (!awaitEnd()) {
            descendants.forEach(ProcessHandle::destroyForcibly);
            awaitEnd();
        }
    }

    private boolean awaitEnd() {
        return Backoff.await(GRACE, () -> descendants.stream().noneMatch(ProcessTerminator::isRunning));
    }

    /** An orphan stays a zombie, without a command, in a container whose first process does not wait for it. */
    private static boolean isRunning(ProcessHandle process) {
        return process.isAlive() && process.info().command().isPresent();
    }
}
