package dev.ringway.testkit;

import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.Group;
import java.util.List;

/** A kind of memory for the suite's buffers. A back end for devices brings its own. */
@FunctionalInterface
public interface Memory {
    /** A buffer whose content the suite can read back. */
    interface Held extends AutoCloseable {
        /** {@return the buffer} */
        Buffer buffer();

        /** {@return a copy of its bytes} */
        byte[] read();

        @Override
        void close();
    }

    /** {@return every kind of host memory: arrays, native segments, byte buffers and that of {@code allocate}} */
    static List<Memory> host() {
        return List.of(HostMemory.values());
    }

    /**
     * {@return a new buffer}
     *
     * @param group the group that it is for
     * @param type the type of its elements
     * @param content its bytes
     */
    Held hold(Group group, DataType type, byte[] content);
}
