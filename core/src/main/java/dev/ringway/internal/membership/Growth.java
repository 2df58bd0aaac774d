package dev.ringway.internal.membership;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.call.Purpose;
import dev.ringway.internal.health.Failure;
import dev.ringway.internal.health.Quorum;
import dev.ringway.internal.health.control.Admissions;
import dev.ringway.internal.health.control.ControlMessage;
import dev.ringway.internal.health.control.ControlPlane;
import dev.ringway.internal.health.control.GroupEndpoint;
import dev.ringway.internal.health.control.Member;
import dev.ringway.internal.health.control.MemberTable;
import dev.ringway.internal.health.control.MessageFraming;
import dev.ringway.internal.health.monitor.MonitorMessage;
import dev.ringway.internal.health.monitor.Round;
import dev.ringway.internal.support.Log;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Makes a larger group from a group and the late ranks that wait at any of its members. Owned by the caller.
 *
 * <ol>
 *   <li>The members gather their applicants, and each offers its own a place in the new group.
 *   <li>All start that group, open its library, and make one collective in it.
 *   <li>The members agree, in the old group, on whether that worked for all of them.
 *   <li>Each gives its applicants that verdict. If it is no, the new group is closed, the applicants that were at fault
 *       are refused, and the members try again.
 * </ol>
 *
 * So a late rank can fail only the new group, and all survivors move to that group or none does.
 *
 * <p>A partition during the agreement may leave one side in the new group and the other in the old. Applicants are
 * admitted only if every member has voted yes, which rules that out. Otherwise the new group holds only old members, so
 * either side needs a majority of the same ranks to go on.
 */
public final class Growth<G extends LocalGroup> {
    /** After this many failed attempts, the applicants are left for the next grow. */
    private static final int MAX_ATTEMPTS = 4;

    private final @Nullable ControlPlane plane;
    private final GroupFactory<G> factory;
    private final Waiter waiter;

    /**
     * Prepares for one grow, or one late rank's admission.
     *
     * @param plane null in a job of one rank that no other can reach
     */
    public Growth(@Nullable ControlPlane plane, GroupFactory<G> factory, Waiter waiter) {
        this.plane = plane;
        this.factory = factory;
        this.waiter = waiter;
    }

    /** Takes a member through a grow, and returns the new group. */
    public G grow(G group) {
        for (int attempt = 1; ; attempt++) {
            List<Member> own = plane == null || attempt > MAX_ATTEMPTS ? List.of() : plane.admissions.reserve();
            List<Member> undecided = new ArrayList<>(own);
            try {
                G grown = attempt(group, own, undecided, attempt > MAX_ATTEMPTS);
                if (grown != null) {
                    return grown;
                }
            } finally {
                undecided.forEach(applicant -> requireNonNull(plane).admissions.conclude(applicant, false));
            }
        }
    }

    private @Nullable G attempt(G group, List<Member> own, List<Member> undecided, boolean last) {
        List<Integer> members = withApplicants(group, own);

        G grown = factory.begin(group.childId(group.calls(), 0), members, Quorum.OWN_RANKS, group);
        boolean agreed = false;
        try {
            for (Member applicant : own) {
                requireNonNull(plane)
                        .admissions
                        .offer(
                                applicant,
                                new ControlMessage.Offer(
                                        grown.id(),
                                        plane.table.getAll(members),
                                        group.members().size(),
                                        plane.history.lines()));
            }
            CollectiveException failure = start(grown);
            MonitorMessage.Decision decision = Recovery.agree(group, Round.Kind.GROW, failure == null, waiter);
            agreed = decision.value();
            GroupEndpoint endpoint = grown.endpoint();
            if (!agreed && endpoint != null) {
                endpoint.moveOn();
            }
            boolean unanimous =
                    agreed && decision.survivors().size() == group.members().size();
            undecided.clear();
            for (Member applicant : own) {
                giveVerdict(applicant, members, unanimous, failure);
            }
            if (!agreed && last) {
                throw requireNonNullElseGet(
                        failure,
                        () -> new CollectiveException(
                                Reason.BACKEND,
                                List.of(),
                                "another rank failed to start the group that grow makes",
                                null));
            }
            return agreed ? grown : null;
        } finally {
            if (!agreed) {
                grown.close();
            }
        }
    }

    /** Returns the group's members, and then the applicants of each. */
    private List<Integer> withApplicants(G group, List<Member> own) {
        List<byte[]> gathered;
        try {
            gathered = group.allGather(Purpose.GROW, MessageFraming.encode(own));
        } catch (CollectiveException e) {
            // The call may have ended well on other ranks, which will wait for this one's vote.
            GroupEndpoint endpoint = group.endpoint();
            if (endpoint != null) {
                var _ = endpoint.agree(Round.Kind.GROW, false);
            }
            throw e;
        }
        Set<Integer> members = new LinkedHashSet<>(group.members());
        for (int rank = 0; plane != null && rank < gathered.size(); rank++) {
            int teller = group.members().get(rank);
            InetAddress address = teller == plane.table.self()
                    ? null
                    : plane.table.get(teller).address().getAddress();
            MessageFraming.decodeMembers(gathered.get(rank))
                    .forEach(applicant -> members.add(plane.table.put(applicant, address)));
        }
        return List.copyOf(members);
    }

    /** Readies a new group and tries it out. Returns why that failed, or null. */
    private @Nullable CollectiveException start(G grown) {
        try {
            if (!waiter.awaitStart(grown)) {
                return requireNonNull(grown.endpoint()).exception(null);
            }
            grown.openLibrary();
            var _ = grown.allGather(Purpose.GROW, new byte[0]);
            return null;
        } catch (CollectiveException e) {
            return e;
        }
    }

    private void giveVerdict(
            Member applicant, List<Integer> members, boolean admitted, @Nullable CollectiveException failure) {
        Admissions admissions = requireNonNull(plane).admissions;
        if (failure != null && failure.ranks().contains(members.indexOf(plane.table.numberOf(applicant)))) {
            Log.warn("the late rank " + applicant + " was not admitted: " + failure.getMessage());
            admissions.refuse(applicant, Failure.of(failure));
        } else {
            admissions.conclude(applicant, admitted);
        }
    }

    /**
     * Takes a late rank through one attempt of a grow, and returns the new group, or null if it was not admitted.
     *
     * @param teller the address at which it reached the member that makes the offer
     */
    public @Nullable G accept(Applicant.Proposal proposal, @Nullable InetAddress teller) {
        MemberTable table = requireNonNull(plane).table;
        ControlMessage.Offer offer = proposal.offer();
        List<Integer> members = offer.members().stream()
                .map(member -> table.put(member, teller))
                .toList();
        G grown = factory.begin(offer.group(), members, Quorum.OWN_RANKS, null);
        GroupEndpoint endpoint = requireNonNull(grown.endpoint());
        // The members that have given the group up may have no link on which to say so.
        var _ = proposal.verdict().thenAccept(admitted -> {
            if (!admitted) {
                int rank = endpoint.rank();
                endpoint.fail(new Failure(Reason.PEER_LOST, List.of(rank), "rank " + rank + " was not admitted"));
            }
        });
        boolean admitted = false;
        try {
            boolean started = start(grown) == null;
            admitted = waiter.await(endpoint, proposal.verdict()) && started;
            if (admitted) {
                offer.history().forEach(plane.history::add);
                plane.history.record(table.getAll(members.subList(0, offer.oldSize())), table.getAll(members));
            }
            return admitted ? grown : null;
        } finally {
            if (!admitted) {
                grown.close();
            }
        }
    }
}
