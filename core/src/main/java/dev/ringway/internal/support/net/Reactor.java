package dev.ringway.internal.support.net;

import dev.ringway.internal.support.Clock;
import dev.ringway.internal.support.Log;
import dev.ringway.internal.support.Threads;
import dev.ringway.internal.support.Uninterruptibles;
import java.io.IOException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.time.Duration;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** One thread that serves sockets, tasks and timers. Any thread may hand it a task or close it. */
public final class Reactor implements Executor, AutoCloseable {
    private record Timer(long at, long order, Runnable task) {}

    private final Selector selector;
    private final Thread thread;
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final PriorityQueue<Timer> timers =
            new PriorityQueue<>((a, b) -> a.at != b.at ? Long.signum(a.at - b.at) : Long.compare(a.order, b.order));
    private Consumer<Throwable> onFailure = _ -> {};
    private long timersSet;
    private volatile boolean closed;

    public Reactor(String threadName) throws IOException {
        selector = Selector.open();
        thread = Threads.daemon(threadName).unstarted(this::serve);
        thread.start();
    }

    /** Runs a task on the reactor's thread, unless the reactor closes first. */
    @Override
    public void execute(Runnable task) {
        if (!closed) {
            tasks.add(task);
            selector.wakeup();
        }
    }

    /** Runs a task after a delay. Only the reactor's thread may call this. */
    public void schedule(long delayNanos, Runnable task) {
        timers.add(new Timer(Clock.nanoTime() + delayNanos, timersSet++, task));
    }

    /** Sets what is told when a task throws, or the selector fails. Only the reactor's thread may call this. */
    public void onFailure(Consumer<Throwable> handler) {
        onFailure = handler;
    }

    /** Registers a channel, which is closed with the reactor. Only the reactor's thread may call this. */
    SelectionKey register(SelectableChannel channel, int interest, Runnable onReady) throws IOException {
        return channel.configureBlocking(false).register(selector, interest, onReady);
    }

    private void serve() {
        try (selector) {
            try {
                while (!closed) {
                    try {
                        turn();
                    } catch (RuntimeException | Error e) {
                        report(e);
                    }
                }
            } finally {
                for (SelectionKey key : selector.keys()) {
                    // A cancelled key's channel is closed, or has been handed to a lane.
                    if (key.isValid()) {
                        key.channel().close();
                    }
                }
            }
        } catch (IOException e) {
            Log.warn("the thread " + thread.getName() + " cannot serve its sockets, and stops", e);
            report(e);
        }
    }

    private void turn() throws IOException {
        Timer next = timers.peek();
        long waitMillis = next == null
                ? 0
                : Math.clamp(Math.ceilDiv(next.at - Clock.nanoTime(), 1_000_000), 1, Clock.TICK.toMillis());
        selector.select(key -> guard((Runnable) key.attachment()), waitMillis);
        for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
            guard(task);
        }
        long now = Clock.nanoTime();
        while (!timers.isEmpty() && timers.element().at - now <= 0) {
            guard(timers.remove().task);
        }
    }

    // The thread must live on: if it stopped, the other ranks would take this one for dead.
    private void guard(Runnable task) {
        try {
            task.run();
        } catch (Throwable e) {
            report(e);
        }
    }

    private void report(Throwable failure) {
        try {
            onFailure.accept(failure);
            Log.warn("a task of the thread " + thread.getName() + " failed", failure);
        } catch (Throwable another) {
            // Even the logger can fail, as it does without memory.
            thread.getUncaughtExceptionHandler().uncaughtException(thread, another);
        }
    }

    /** Closes every registered channel, and waits for the thread to end. */
    @Override
    public void close() {
        closed = true;
        selector.wakeup();
        if (!thread.equals(Thread.currentThread())) {
            Uninterruptibles.await(Duration.ofSeconds(5), thread::join);
        }
    }
}
