package dev.ringway.internal.membership;

import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.health.Failure;
import dev.ringway.internal.health.Quorum;
import dev.ringway.internal.health.control.GroupEndpoint;
import dev.ringway.internal.health.monitor.MonitorMessage;
import dev.ringway.internal.health.monitor.Round;
import java.util.List;

/** What the survivors of a failure can still do together: agree on a value, and make a group of their own. */
public final class Recovery {
    private Recovery() {}

    /** Returns who the survivors are, and the AND of their values. */
    public static MonitorMessage.Decision agree(LocalGroup group, Round.Kind kind, boolean value, Waiter waiter) {
        GroupEndpoint endpoint = group.endpoint();
        if (endpoint == null) {
            return new MonitorMessage.Decision(new Round(kind, 0), value, List.of(0), Quorum.OWN_RANKS);
        }
        try {
            return waiter.await(endpoint, endpoint.agree(kind, value));
        } catch (CollectiveException e) {
            endpoint.fail(Failure.of(e));
            throw e;
        }
    }

    /** Returns the group of a group's survivors. If more ranks are lost on the way, that group is shrunk in turn. */
    public static <G extends LocalGroup> G shrink(G group, GroupFactory<G> factory, Waiter waiter) {
        G survivors = beginSurvivors(group, factory, waiter);
        boolean ready = false;
        try {
            if (!waiter.awaitStart(survivors)) {
                return shrink(survivors, factory, waiter);
            }
            try {
                survivors.openLibrary();
            } catch (CollectiveException e) {
                // A library may report a death as an error of its own, so it is tried for as long as ranks are lost.
                if (e.reason() != Reason.PEER_LOST
                        && survivors.members().size() == group.members().size()) {
                    throw e;
                }
                return shrink(survivors, factory, waiter);
            }
            ready = true;
            return survivors;
        } finally {
            if (!ready) {
                survivors.close();
            }
        }
    }

    private static <G extends LocalGroup> G beginSurvivors(G group, GroupFactory<G> factory, Waiter waiter) {
        MonitorMessage.Decision decision = agree(group, Round.Kind.SHRINK, true, waiter);
        return factory.begin(
                group.childId(0, decision.survivors().hashCode()),
                decision.survivors().stream().map(group.members()::get).toList(),
                decision.quorum(),
                group);
    }
}
