package dev.ringway.internal.group;

import dev.ringway.Group;
import dev.ringway.internal.launch.Settings;
import dev.ringway.spi.BackendContext;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a back end is told of its group. */
record Context(Group group, Settings settings) implements BackendContext {
    @Override
    public int rank() {
        return group.rank();
    }

    @Override
    public int size() {
        return group.size();
    }

    @Override
    public int localRank() {
        return group.localRank();
    }

    @Override
    public Duration timeout() {
        return settings.timeout();
    }

    @Override
    public @Nullable String setting(String variable) {
        return settings.variables().get(variable);
    }

    @Override
    public List<byte[]> allGather(byte[] bytes) {
        return group.allGatherBytes(bytes);
    }
}
