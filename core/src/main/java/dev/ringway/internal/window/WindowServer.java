package dev.ringway.internal.window;

import dev.ringway.CollectiveException;
import dev.ringway.internal.progress.Driver;
import dev.ringway.internal.support.Backoff;
import dev.ringway.internal.support.Clock;
import dev.ringway.internal.support.Threads;
import dev.ringway.internal.support.Uninterruptibles;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The thread that serves other ranks' requests for a group's windows, whatever the program is doing. It runs while a
 * window is open that some rank cannot map. Any thread may use it.
 */
final class WindowServer {
    private final WindowGroup group;
    private final WindowLanes lanes;
    private final Map<Long, LiveWindow> windows = new ConcurrentHashMap<>();
    private final Map<Integer, CollectiveException> brokenLanes = new ConcurrentHashMap<>();

    /** The thread owns these. */
    private final List<ServedLane> served = new ArrayList<>();

    private volatile @Nullable Thread thread;

    WindowServer(WindowGroup group, WindowLanes lanes) {
        this.group = group;
        this.lanes = lanes;
    }

    /** Makes a window known. Requests may come as soon as another rank has made it. */
    void add(LiveWindow window) {
        windows.put(window.number, window);
    }

    synchronized void start() {
        if (thread == null) {
            Thread started = Threads.daemon("ringway-window").unstarted(this::serve);
            thread = started;
            started.start();
        }
    }

    /** Forgets a window, and ends the thread after the last. */
    synchronized void remove(LiveWindow window) {
        windows.remove(window.number);
        Thread running = thread;
        if (windows.isEmpty() && running != null) {
            thread = null;
            LockSupport.unpark(running);
            Uninterruptibles.await(Duration.ofSeconds(5), running::join);
        }
    }

    /** Returns what has broken the lane on which a peer's requests come, or null. */
    @Nullable
    CollectiveException brokenLaneOf(int peer) {
        return brokenLanes.get(peer);
    }

    private void serve() {
        Backoff backoff = Backoff.inBackground();
        Driver driver = group.driver();
        try {
            while (Thread.currentThread().equals(thread) && !driver.hasFailed()) {
                if (step()) {
                    backoff.reset();
                } else if (!backoff.spin()) {
                    backoff.idle(Clock.nanoTime());
                }
            }
        } catch (Throwable e) {
            driver.abort("failed while serving a window: " + e, e);
        }
    }

    private boolean step() {
        for (WindowLanes.Incoming next = lanes.nextIncoming(); next != null; next = lanes.nextIncoming()) {
            served.add(new ServedLane(next.peer(), next.lane(), windows));
        }
        boolean moved = false;
        for (int i = served.size() - 1; i >= 0; i--) {
            try {
                moved |= served.get(i).step();
            } catch (CollectiveException e) {
                // A rank that has left is no failure until this one needs it.
                brokenLanes.put(served.remove(i).peer, e);
            }
        }
        return moved;
    }
}
