package dev.ringway.internal.spi;

import dev.ringway.CollectiveException;
import dev.ringway.spi.DeviceStream;
import java.time.Duration;

/**
 * A group that has put calls on a stream. A stream also becomes idle when its calls are aborted, so only the group
 * knows whether their results are valid. Any thread may use one.
 */
public interface StreamClient {
    /**
     * Lets a group register with a stream. It is a class and not an interface, so that its method need not be public.
     */
    abstract class Registry {
        protected Registry() {}

        protected abstract void register(StreamClient client);
    }

    /** Has a stream's next {@link DeviceStream#synchronize} consult this group. */
    default void registerWith(DeviceStream stream) {
        ((Registry) stream).register(this);
    }

    /**
     * Waits until the group has confirmed the end of its calls on a stream that has become idle.
     *
     * @throws CollectiveException if the group has failed
     */
    void awaitCalls(DeviceStream stream);

    /** Throws {@link CollectiveException} if the group has failed. */
    void requireHealthy();

    /** Does the same, and throws {@link IllegalStateException} if the group's captured calls cannot run now. */
    void requireUsable();

    /** Returns the group's time-out. */
    Duration timeout();

    boolean isClosed();
}
