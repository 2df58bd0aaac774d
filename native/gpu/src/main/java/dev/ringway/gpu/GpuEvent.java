package dev.ringway.gpu;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.ringway.CollectiveException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;

/** A point in a stream's work, for which the host or another stream can wait. Any thread may use one. */
public final class GpuEvent implements AutoCloseable {
    final StreamClients clients = new StreamClients();

    private final Device device;
    private final long handle;
    private final boolean timed;
    private final Lifetime lifetime;
    private final MemorySegment cell = Arena.ofAuto().allocate(JAVA_INT);

    GpuEvent(Device device, boolean timed) {
        long event =
                Driver.create(device, DriverFunction.EVENT_CREATE, timed ? 0 : DriverFunction.EVENT_DISABLE_TIMING);
        this.device = device;
        this.handle = event;
        this.timed = timed;
        this.lifetime = Lifetime.owning(
                "an event of " + device, () -> Driver.call(device, DriverFunction.EVENT_DESTROY, event));
    }

    /**
     * {@return the {@code cudaEvent_t} or {@code hipEvent_t}}
     *
     * @throws IllegalStateException if the event has been closed
     */
    public long handle() {
        lifetime.requireOpen();
        return handle;
    }

    /**
     * Moves the event to the end of the work that a stream has been given so far.
     *
     * @param stream a stream of the same GPU
     */
    public void record(GpuStream stream) {
        Driver.record(handle(), stream.enter());
        clients.replaceBy(stream.clients);
    }

    /** {@return whether the work before it has ended, or it has never been recorded} */
    public synchronized boolean isDone() {
        device.makeCurrent();
        return Driver.hasHappened(handle(), cell);
    }

    /**
     * Waits until the work before it has ended, for as long as {@link GpuStream#synchronize()} would.
     *
     * @throws CollectiveException if a group that has used its stream is known to have failed
     * @throws GpuException if the work failed, the time is up, or the thread is interrupted
     */
    public void synchronize() {
        GpuWait.await(this, GpuEvent::isDone, clients);
        clients.requireHealthy();
    }

    /**
     * {@return the time on the GPU from an earlier event to this one} It waits for both.
     *
     * @param start the earlier event; both must be {@linkplain Device#newTimedEvent timed}, and have been recorded
     */
    public Duration since(GpuEvent start) {
        if (!timed || !start.timed) {
            throw new IllegalArgumentException("only events from Device.newTimedEvent() note the time");
        }
        start.synchronize();
        synchronize();
        float millis = Float.intBitsToFloat(
                (int) Driver.create(device, DriverFunction.EVENT_ELAPSED, start.handle(), handle()));
        return Duration.ofNanos(Math.round(millis * 1e6));
    }

    /** Frees the event. Closing twice is harmless. */
    @Override
    public void close() {
        lifetime.close();
    }

    @Override
    public String toString() {
        return "an event of " + device;
    }
}
