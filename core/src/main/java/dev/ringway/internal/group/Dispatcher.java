package dev.ringway.internal.group;

import dev.ringway.Blocks;
import dev.ringway.Buffer;
import dev.ringway.internal.launch.Settings;
import dev.ringway.internal.net.Deadline;
import dev.ringway.internal.text.Log;
import dev.ringway.spi.Operation;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Takes each call of a group from its caller, through the checks and the recorder, to whoever drives it. */
final class Dispatcher {
    private static final Duration DRAIN = Duration.ofSeconds(5);

    final Turnstile turnstile;
    final Arguments arguments;
    final Driver driver;
    final Libraries libraries;
    final Streams streams;

    private final boolean foreign;
    private final Background background;
    private final Task blocking = new Task();
    private @Nullable Pending lastAsyncCollective;

    Dispatcher(Seat seat, Settings settings, Driver driver, DeviceRouter router) {
        this.turnstile = new Turnstile(driver.rank);
        this.arguments = router.arguments;
        this.driver = driver;
        this.background = new Background(driver);
        this.foreign = router.foreign;
        this.libraries = new Libraries(this, router, settings, seat);
        this.streams = new Streams(this, router, background);
    }

    /** Admits a caller, who fills in the task, runs it, and must then {@link #leave}. */
    Task enter() {
        turnstile.enter();
        return blocking;
    }

    void run(Task task) {
        admit(task);
        drive(task);
    }

    /** Admits a call that ranks of another framework do not make, and runs it if there are none. */
    void runUnlessForeign(Task task) {
        admit(task);
        if (foreign) {
            awaitAsyncCollectives();
        } else {
            drive(task);
        }
    }

    void requireOwnRanks(String method) {
        if (foreign) {
            throw new UnsupportedOperationException(
                    method + " needs Ringway on every rank, and this group has ranks of another framework");
        }
    }

    private void admit(Task task) {
        if (task.call.device != null || foreign) {
            libraries.admit(task.call, false);
        }
        GroupCall send = task.send();
        if (send != null && send.device != null) {
            libraries.admit(send, false);
        }
    }

    /** Runs a task that has been admitted. */
    void drive(Task task) {
        driver.requireHealthy();
        task.record(driver.recorder);
        if (background.isIdle()) {
            driver.run(task);
        } else {
            background.run(task);
        }
    }

    /** Runs a host collective for a caller who is inside the turnstile with another call, and returns its number. */
    long aside(
            Purpose purpose,
            Operation operation,
            @Nullable Buffer in,
            @Nullable Buffer out,
            @Nullable Blocks outBlocks,
            int root) {
        Task task = new Task();
        task.call.purpose = purpose;
        arguments.collective(task.call, operation, in, null, out, outBlocks, outBlocks != null, null, root);
        try {
            run(task);
            return task.call.number;
        } finally {
            task.clear(driver.rank, driver.watch);
        }
    }

    void giveUp(Throwable thrown) {
        background.giveUp(thrown);
    }

    void awaitAsyncCollectives() {
        if (lastAsyncCollective != null) {
            lastAsyncCollective.await();
            lastAsyncCollective = null;
        }
    }

    void leave() {
        blocking.clear(driver.rank, driver.watch);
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
            admit(task);
            driver.requireHealthy();
            task.record(driver.recorder);
            Pending pending = background.submit(task);
            if (task.call.number > 0) {
                lastAsyncCollective = pending;
            }
            return pending;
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
