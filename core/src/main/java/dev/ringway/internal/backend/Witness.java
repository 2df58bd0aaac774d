package dev.ringway.internal.backend;

import dev.ringway.CollectiveException;
import dev.ringway.spi.DeviceStream;

/**
 * A group that has put calls on a stream. The stream also runs dry when they are aborted, so only the group knows whether
 * their results are good. Any thread may use one.
 */
public interface Witness {
    /** Has a stream's next {@link DeviceStream#synchronize} consult this group. */
    default void attend(DeviceStream stream) {
        ((Witnessed) stream).admit(this);
    }

    /**
     * Waits until the group has seen its calls on a stream, which has run dry, end.
     *
     * @throws CollectiveException if the group has failed
     */
    void confirm(DeviceStream stream);

    /** Throws {@link CollectiveException} if the group has failed. */
    void requireHealthy();

    boolean isClosed();
}
