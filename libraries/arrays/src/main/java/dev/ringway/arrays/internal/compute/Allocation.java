package dev.ringway.arrays.internal.compute;

import dev.ringway.Buffer;

/** Some of a processor's memory, which refuses to give its address once it has been freed. Owned by one thread. */
public final class Allocation {
    private final Buffer buffer;
    private final long address;
    private final Runnable release;
    private Allocation owner = this;
    private boolean freed;

    public Allocation(Buffer buffer, long address, Runnable release) {
        this.buffer = buffer;
        this.address = address;
        this.release = release;
    }

    /** Returns this memory under another buffer, which lives as long as this does. */
    public Allocation viewedAs(Buffer other) {
        Allocation view = new Allocation(other, address, () -> {});
        view.owner = owner;
        return view;
    }

    public Buffer buffer() {
        requireAlive();
        return buffer;
    }

    public long address() {
        requireAlive();
        return address;
    }

    public long bytes() {
        return buffer.count() * buffer.type().byteSize();
    }

    private void requireAlive() {
        if (owner.freed) {
            throw new IllegalStateException("the array, or its workspace, has been closed");
        }
    }

    public void free() {
        if (!freed) {
            release.run();
            freed = true;
        }
    }
}
