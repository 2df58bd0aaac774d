package dev.ringway.internal.spi;

import dev.ringway.StreamCollectives;
import dev.ringway.spi.Call;
import dev.ringway.spi.DeviceStream;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What Ringway's other modules may ask of a {@link StreamCollectives}. Every instance implements it. */
public interface InternalStream {
    static InternalStream of(StreamCollectives calls) {
        return (InternalStream) calls;
    }

    InternalGroup group();

    DeviceStream stream();

    /** Returns the {@link InternalCall#options} that its calls get. */
    @Nullable
    Object options();

    /** Returns the same calls with other options. One that the library cannot enqueue is then refused. */
    StreamCollectives withOptions(Object options);

    /**
     * Returns the calls that some code makes on its argument, checked but not made. A list gives one for each buffer.
     */
    List<Call> collect(Consumer<StreamCollectives> calls);
}
