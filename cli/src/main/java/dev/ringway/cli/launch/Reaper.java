package dev.ringway.cli.launch;

import dev.ringway.internal.net.Deadline;
import dev.ringway.internal.net.Waits;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Ends processes and all that they started: politely first, and then not. Any thread may use one. */
final class Reaper {
    private static final Duration POLITE = Duration.ofSeconds(2);

    private final Set<ProcessHandle> known = ConcurrentHashMap.newKeySet();

    void add(ProcessHandle process) {
        known.add(process);
    }

    /** Notes the descendants, which can no longer be found once their parent has died. */
    void survey() {
        known.removeIf(process -> !process.isAlive());
        List.copyOf(known).forEach(process -> process.descendants().forEach(known::add));
    }

    void reap() {
        survey();
        known.forEach(ProcessHandle::destroy);
        if (!awaitEnd()) {
            survey();
            known.forEach(ProcessHandle::destroyForcibly);
            awaitEnd();
        }
    }

    private boolean awaitEnd() {
        return Waits.uninterruptibly(POLITE, left -> {
            Deadline deadline = Deadline.after(left);
            while (known.stream().anyMatch(Reaper::isRunning) && !deadline.hasPassed()) {
                Thread.sleep(10);
            }
            return known.stream().noneMatch(Reaper::isRunning);
        });
    }

    /** An orphan stays a zombie, without a command, in a container whose first process does not wait for it. */
    private static boolean isRunning(ProcessHandle process) {
        return process.isAlive() && process.info().command().isPresent();
    }
}
