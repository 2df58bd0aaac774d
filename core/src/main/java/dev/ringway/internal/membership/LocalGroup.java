package dev.ringway.internal.membership;

import dev.ringway.internal.call.FlightRecorder;
import dev.ringway.internal.call.Purpose;
import dev.ringway.internal.health.control.GroupEndpoint;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** This process's end of one group, from the moment that it starts to take part. Owned by the caller. */
public interface LocalGroup {
    /** Returns a number that is equal on the group's ranks, and differs from that of every other group of the job. */
    long id();

    /** Returns each rank's number in the job's {@link MemberTable}. */
    List<Integer> members();

    /** Returns its end in the control plane, or null if it has one rank. */
    @Nullable
    GroupEndpoint endpoint();

    /** Returns how many collectives have been started. */
    long calls();

    /** Opens the library that the job's settings ask for, or fails the group. This is a collective. */
    void openLibrary();

    /** Returns every rank's bytes. This is a collective. */
    List<byte[]> allGather(Purpose purpose, byte[] bytes);

    void close();

    /** Returns the id of the group that one of this group's calls makes for a color. */
    default long childId(long call, int color) {
        return FlightRecorder.mix(FlightRecorder.mix(id(), call), color);
    }
}
