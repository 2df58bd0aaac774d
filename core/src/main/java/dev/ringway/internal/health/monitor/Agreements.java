package dev.ringway.internal.health.monitor;

import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.health.Failure;
import dev.ringway.internal.health.Quorum;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The agreements of one group. A rank that loses its place in one of them, by being given up or by being in a minority,
 * loses it in all, so it cannot carry on in one group while the majority carries on in another. Owned by the monitor's
 * thread.
 */
final class Agreements {
    private final RankStates states;
    private final MonitorNetwork network;
    private final long timeoutNanos;
    private final Map<Round, Agreement> rounds = new LinkedHashMap<>();
    private final Map<Round.Kind, Integer> begun = new EnumMap<>(Round.Kind.class);

    /** The last round of each kind that was decided. Every survivor has voted in it, so needs no earlier one. */
    private final Map<Round.Kind, Integer> decided = new EnumMap<>(Round.Kind.class);

    /** Is set while this rank is in {@code shrink}. */
    private @Nullable Quorum shrinking;

    private @Nullable Failure dropped;
    private boolean movedOn;

    Agreements(RankStates states, MonitorNetwork network, long timeoutNanos) {
        this.states = states;
        this.network = network;
        this.timeoutNanos = timeoutNanos;
    }

    /** Votes in the next round of a kind, and completes a future with its decision. */
    void begin(Round.Kind kind, boolean value, Quorum quorum, CompletableFuture<MonitorMessage.Decision> outcome) {
        agreementOf(new Round(kind, begun.merge(kind, 1, Integer::sum))).begin(value, quorum, timeoutNanos, outcome);
        if (kind == Round.Kind.SHRINK && !outcome.isDone()) {
            shrinking = quorum;
            refuseToAgree();
        }
    }

    /**
     * A rank that is in {@code shrink} votes no in an {@code agree} of the others, or each would wait for the other.
     */
    private void refuseToAgree() {
        Round next = new Round(Round.Kind.AGREE, begun.getOrDefault(Round.Kind.AGREE, 0) + 1);
        if (shrinking != null && rounds.containsKey(next)) {
            begin(Round.Kind.AGREE, false, shrinking, new CompletableFuture<>());
        }
    }

    void receive(int from, MonitorMessage.OfRound message) {
        Round round = message.round();
        if (round.number() >= decided.getOrDefault(round.kind(), 0)) {
            agreementOf(round).receive(from, message);
            refuseToAgree();
        } else if (message instanceof MonitorMessage.Vote && states.excluded.contains(from)) {
            network.send(from, new MonitorMessage.Denial(round, Agreement.givenUp(from, states.rank)));
        }
    }

    private Agreement agreementOf(Round round) {
        Agreement agreement =
                rounds.computeIfAbsent(round, _ -> new Agreement(round, states, network, this::concluded));
        if (dropped != null) {
            agreement.deny(dropped);
        }
        return agreement;
    }

    private void concluded(MonitorMessage.OfRound conclusion, @Nullable Failure failure) {
        // This comes first, as it must reach the earlier rounds, in which a rank that was left behind may still wait.
        if (failure != null && failure.reason() == Reason.PEER_LOST) {
            drop(failure);
        }
        Round round = conclusion.round();
        shrinking = round.kind() == Round.Kind.SHRINK ? null : shrinking;
        if (conclusion instanceof MonitorMessage.Decision decision) {
            decided.merge(round.kind(), round.number(), Math::max);
            rounds.keySet().removeIf(old -> old.kind() == round.kind() && old.number() < round.number());
            // The ranks that a grown group leaves behind must not take those who leave this one for dead.
            movedOn |= round.kind() == Round.Kind.SHRINK
                    || (round.kind() == Round.Kind.GROW
                            && decision.value()
                            && decision.survivors().size() < states.size);
        }
    }

    /** Ends every agreement, now and to come, for a rank that may not carry on. */
    void drop(Failure cause) {
        if (dropped == null) {
            dropped = cause;
            List.copyOf(rounds.values()).forEach(agreement -> agreement.deny(cause));
        }
    }

    /** Takes the next step of every agreement, after anything has changed. */
    void review() {
        if (!rounds.isEmpty()) {
            List.copyOf(rounds.values()).forEach(Agreement::review);
        }
    }

    /** Returns the decisions that other ranks may still be waiting for. */
    List<MonitorMessage> decisions() {
        List<MonitorMessage> decisions = new ArrayList<>();
        for (Agreement agreement : rounds.values()) {
            if (agreement.result() instanceof MonitorMessage.Decision decision) {
                decisions.add(decision);
            }
        }
        return decisions;
    }

    /** Notes that this rank carries on in another group, whatever the others of this one decide. */
    void moveOn() {
        movedOn = true;
    }

    /** Returns whether this rank carries on in a group that lacks some ranks of this one. */
    boolean hasMovedOn() {
        return movedOn;
    }
}
