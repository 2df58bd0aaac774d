package dev.ringway.internal.window;

import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.Window;
import dev.ringway.internal.call.ArgumentChecker;
import dev.ringway.internal.call.Purpose;
import dev.ringway.internal.memory.HostBuffer;
import dev.ringway.internal.progress.Driver;
import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLongArray;
import org.jspecify.annotations.Nullable;

/** A window as the host sees it. It checks each call, and hands it to the peer's {@link WindowPart}. */
public final class LiveWindow implements Window {
    /** A signal that comes within so many spins is taken without the cost of entering and leaving the driver. */
    private static final int SPINS = 64;

    final int rank;
    final long number;
    final long bytes;
    final DataType type;

    /** This rank's signals and state, and its elements unless those are on a GPU. */
    final HostPart header;

    private final WindowTable table;
    private final WindowGroup group;
    private final Driver driver;
    private final long count;
    private final WindowPart[] parts;
    private final AtomicLongArray signalsTaken;
    private final AtomicBoolean open = new AtomicBoolean(true);

    LiveWindow(WindowTable table, long number, long count, HostPart header, WindowPart[] parts) {
        this.table = table;
        this.group = table.group;
        this.driver = group.driver();
        this.rank = group.rank();
        this.number = number;
        this.type = header.elements.type();
        this.count = count;
        this.bytes = count * type.byteSize();
        this.header = header;
        this.parts = parts;
        this.signalsTaken = new AtomicLongArray(parts.length);
    }

    @Override
    public Buffer local() {
        requireOpen();
        return header.elements;
    }

    @Override
    public void put(Buffer data, int peer, long offset) {
        if (check("put", data, false, peer, offset)) {
            HostBuffer from = (HostBuffer) data;
            parts[peer].write(offset * type.byteSize(), from, 0, from.byteSize());
        }
    }

    @Override
    public void get(Buffer data, int peer, long offset) {
        if (check("get", data, false, peer, offset)) {
            HostBuffer to = (HostBuffer) data;
            parts[peer].read(offset * type.byteSize(), to, 0, to.byteSize());
        }
    }

    @Override
    public void signal(int peer) {
        if (check("signal", peer)) {
            parts[peer].signal(rank);
        }
    }

    @Override
    public void awaitSignal(int peer) {
        if (!check("awaitSignal", peer)) {
            return;
        }
        for (int spins = driver.isOversubscribed() ? 0 : SPINS; !tryToTakeSignal(peer); spins--) {
            if (spins == 0) {
                group.run(Purpose.AWAIT_SIGNAL, peer, new SignalWait(this, table.server, peer));
                return;
            }
            Thread.onSpinWait();
        }
    }

    boolean tryToTakeSignal(int peer) {
        for (long taken; (taken = signalsTaken.get(peer)) < header.signalsFrom(peer); ) {
            if (signalsTaken.compareAndSet(peer, taken, taken + 1)) {
                return true;
            }
        }
        return false;
    }

    @Override
    public long fetchAdd(int peer, long offset, long value) {
        if (!check("fetchAdd", peer)) {
            throw refusal("fetchAdd", "it has no result for Group.NO_PEER");
        }
        if (type != DataType.INT64 && type != DataType.UINT64) {
            throw refusal("fetchAdd", "it needs a window of INT64, and this one is of " + type);
        }
        requireInside("fetchAdd", offset, 1);
        return parts[peer].fetchAdd(offset * Long.BYTES, value);
    }

    @Override
    public void fence() {
        requireOpen();
        flush();
        group.barrier(Purpose.FENCE, "window " + number);
        VarHandle.fullFence();
    }

    private void flush() {
        for (WindowPart part : parts) {
            if (part instanceof RemotePart remote) {
                remote.flush();
            }
        }
        VarHandle.fullFence();
    }

    @Override
    public void close() {
        if (!markClosed()) {
            return;
        }
        try {
            if (!driver.hasFailed()) {
                flush();
                header.markClosing();
                group.barrier(Purpose.CLOSE_WINDOW, "window " + number);
            }
        } catch (IllegalStateException e) {
            // The other ranks would take this one's next collective for the end of the window.
            driver.abort("could not close a window: " + e.getMessage(), e);
            throw e;
        } finally {
            table.free(this);
        }
    }

    /** Refuses all further calls, and returns false if that had been done before. */
    boolean markClosed() {
        return open.getAndSet(false);
    }

    boolean isOpen() {
        return open.get();
    }

    WindowPart partOf(int peer) {
        return parts[peer];
    }

    /** Checks a put or a get, and returns whether it has anything to do. */
    boolean check(String method, @Nullable Buffer data, boolean onDevice, int peer, long offset) {
        boolean hasPeer = check(method, peer);
        String problem = ArgumentChecker.problemOf(data, method.equals("get"));
        if (data == null || problem != null) {
            throw refusal(method, "the buffer" + problem);
        }
        if (data instanceof HostBuffer == onDevice) {
            throw refusal(
                    method,
                    onDevice
                            ? "a window on a GPU takes device buffers"
                            : "a window in host memory takes host buffers; on(stream).window makes one on a GPU");
        }
        if (data.type() != type) {
            throw refusal(method, "the buffer is " + data.type() + " but the window is " + type);
        }
        requireInside(method, offset, data.count());
        return hasPeer && data.count() > 0;
    }

    /** Checks that a call may be made, and returns whether it has a peer. */
    boolean check(String method, int peer) {
        requireOpen();
        if (peer != Group.NO_PEER && (peer < 0 || peer >= parts.length)) {
            throw refusal(method, ArgumentChecker.noSuchPeer(peer, parts.length));
        }
        driver.requireHealthy();
        return peer != Group.NO_PEER;
    }

    private void requireInside(String method, long offset, long length) {
        if (offset < 0 || offset > count - length) {
            throw refusal(method, length + " elements at offset " + offset + " do not lie in a window of " + count);
        }
    }

    void requireOpen() {
        if (!isOpen()) {
            throw new IllegalStateException("this window of rank " + rank + " is closed");
        }
    }

    IllegalArgumentException refusal(String method, String problem) {
        return new IllegalArgumentException("Window." + method + " on rank " + rank + ": " + problem);
    }

    @Override
    public String toString() {
        return "Window(" + type + " x " + count + ")";
    }
}
