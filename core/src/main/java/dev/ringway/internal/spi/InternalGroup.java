package dev.ringway.internal.spi;

import dev.ringway.AsyncCollectives;
import dev.ringway.Group;
import dev.ringway.spi.Accelerator;
import dev.ringway.spi.Backend;
import dev.ringway.spi.BackendProvider;
import dev.ringway.spi.Operation;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What Ringway's other modules may ask of a {@link Group} beyond the public interface. Every group implements it. */
public interface InternalGroup {
    static InternalGroup of(Group group) {
        return (InternalGroup) group;
    }

    /** Returns the GPU that this rank has used in this group, or null. */
    @Nullable
    Accelerator device();

    /** Returns the variables that the group was configured with. */
    Map<String, String> settings();

    /** Returns this rank's local rank in the whole job, which selects its default GPU. */
    int jobLocalRank();

    /**
     * Returns the async calls for a caller who goes straight on to {@link InternalRequest#awaitAsBlocked}. They wake no
     * other thread.
     */
    AsyncCollectives asyncAwaitedAtOnce();

    /** Returns the name of the engine's algorithm for a collective whose larger buffer has some bytes. */
    String algorithmFor(Operation operation, long bytes);

    /** Returns the names of the transports that this rank has opened lanes over. */
    Set<String> transports();

    /** Returns the library that the group has open, or null. */
    @Nullable
    Backend library();

    /**
     * Runs an action on the library that serves a GPU, or on null if there is none. This is a collective call: when the
     * action runs, the library has been opened, every rank has arrived, and no other collective is in progress. A
     * {@link CollectiveException} from the action fails the group.
     *
     * @param what names the action, and must be equal on all ranks
     */
    <T> T withLibrary(Accelerator device, String what, Function<@Nullable Backend, T> action);

    /** Does as {@link Group#duplicate} does, but opens a given back end on a given GPU. */
    Group duplicateWith(BackendProvider provider, Accelerator device);
}
