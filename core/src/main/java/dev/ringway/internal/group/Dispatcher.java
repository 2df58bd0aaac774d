package dev.ringway.internal.group;

import dev.ringway.internal.net.Deadline;
import dev.ringway.internal.text.Log;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Takes each call of a group from its caller, through the checks and the recorder, to whoever drives it. */
final class Dispatcher {
    private static final Duration DRAIN = Duration.ofSeconds(5);

    final Turnstile turnstile;
    final Arguments arguments;
    final Driver driver;

    private final Background background;
    private final Task blocking = new Task();

    Dispatcher(int size, Driver driver) {
        this.turnstile = new Turnstile(driver.rank);
        this.arguments = new Arguments(driver.rank, size);
        this.driver = driver;
        this.background = new Background(driver);
    }

    /** Admits a caller, who fills in the task, runs it, and must then {@link #leave}. */
    Task enter() {
        turnstile.enter();
        return blocking;
    }

    void run(Task task) {
        driver.requireHealthy();
        task.record(driver.recorder);
        if (background.isIdle()) {
            driver.run(task);
        } else {
            background.run(task);
        }
    }

    void leave() {
        blocking.clear(driver.rank, driver.watch.failure() != null);
        turnstile.leave();
    }

    /** Starts a task that has been filled in. */
    Pending submit(Task task) {
        turnstile.enter();
        try {
            arguments.requireShareable(task.call);
            GroupCall send = task.send();
            if (send != null) {
                arguments.requireShareable(send);
            }
            driver.requireHealthy();
            task.record(driver.recorder);
            return background.submit(task);
        } finally {
            turnstile.leave();
        }
    }

    /** Lets the calls in progress end, or ends them, once the turnstile is closed. Bounded. */
    void drain() {
        BooleanSupplier quiet = () -> background.isIdle() && !turnstile.isOccupied();
        // A caller that is being turned away is gone in a moment.
        Duration grace = turnstile.isOccupied() ? Duration.ofMillis(100) : DRAIN;
        if (!background.driveUntil(quiet, Deadline.after(grace), false)) {
            driver.abort("closed the group while a call was in progress", null);
            if (!background.driveUntil(quiet, Deadline.after(DRAIN), false)) {
                Log.warn("rank " + driver.rank
                        + " closes a group whose call is stuck, perhaps in a user-defined operator");
            }
        }
        background.close();
    }
}
