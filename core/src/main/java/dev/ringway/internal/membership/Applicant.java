package dev.ringway.internal.membership;

import static java.util.Objects.requireNonNull;

import dev.ringway.internal.health.control.Admissions;
import dev.ringway.internal.health.control.ControlMessage;
import dev.ringway.internal.health.control.ControlNetwork;
import dev.ringway.internal.health.control.ControlNetwork.Link;
import java.io.IOException;
import java.io.Serial;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A late rank's link to the member that it has applied to, whose {@link Admissions} is the other end. Owned by the
 * control thread, except for its futures.
 */
public final class Applicant {

    /**
     * An offer of a place in a group.
     *
     * @param verdict tells whether the members have admitted this rank, and is false if that cannot be learnt
     * @param next the offer that follows if they have not
     */
    public record Proposal(
            ControlMessage.Offer offer, CompletableFuture<Boolean> verdict, CompletableFuture<Proposal> next) {}

    /** The members have tried to admit this rank and could not reach it, so it may apply as a new incarnation. */
    public static final class UnreachableException extends IOException {
        @Serial
        private static final long serialVersionUID = 1;

        UnreachableException(String message) {
            super(message);
        }
    }

    private final ControlNetwork network;
    private final long maxUnanswered;
    private CompletableFuture<Proposal> next = new CompletableFuture<>();
    private CompletableFuture<Boolean> verdict = CompletableFuture.completedFuture(false);
    private @Nullable Link link;
    private boolean open;
    private boolean ended;
    private long unanswered;

    private Applicant(ControlNetwork network, Duration liveness) {
        this.network = network;
        this.maxUnanswered = Math.max(4, liveness.toNanos() / Admissions.HEARTBEAT_NANOS);
    }

    /**
     * Applies to a member, and returns the first offer. That and each later one fails with a {@link
     * CollectiveException} if this rank is refused for good, and with an {@link IOException} if it should look for the
     * job again. Any thread may call this.
     */
    public static CompletableFuture<Proposal> apply(
            ControlNetwork network, InetSocketAddress member, ControlMessage.Apply application, Duration liveness) {
        Applicant applicant = new Applicant(network, liveness);
        CompletableFuture<Proposal> first = applicant.next;
        network.execute(() -> applicant.connect(member, application));
        return first;
    }

    private void connect(InetSocketAddress member, ControlMessage.Apply application) {
        try {
            link = network.connect(member, opened -> {
                open = true;
                opened.send(application);
                listen(opened);
            });
            link.onEnd(this::end);
            heartbeat();
        } catch (IOException e) {
            end(e);
        }
    }

    private void listen(Link from) {
        from.read(message -> {
            listen(from);
            unanswered = 0;
            switch (message) {
                case ControlMessage.Offer offer -> {
                    CompletableFuture<Proposal> offered = next;
                    verdict = new CompletableFuture<>();
                    next = new CompletableFuture<>();
                    offered.complete(new Proposal(offer, verdict, next));
                }
                case ControlMessage.Verdict given -> {
                    verdict.complete(given.admitted());
                    if (given.admitted()) {
                        end(new IOException("the group that admitted this rank failed to start"));
                    }
                }
                case ControlMessage.Refusal refusal ->
                    end(
                            refusal.again()
                                    ? new UnreachableException(refusal.failure().text())
                                    : refusal.failure().toException(null));
                default -> {}
            }
        });
    }

    /** Counts heartbeats and not time, so that a pause of this rank does not count against the member. */
    private void heartbeat() {
        if (++unanswered > maxUnanswered) {
            end(new IOException("the rank that it applied to has fallen silent"));
        }
        if (!ended) {
            if (open) {
                requireNonNull(link).send(new ControlMessage.Heartbeat());
            }
            network.schedule(Admissions.HEARTBEAT_NANOS, this::heartbeat);
        }
    }

    private void end(Exception cause) {
        ended = true;
        next.completeExceptionally(cause);
        verdict.complete(false);
        if (link != null) {
            link.close();
        }
    }
}
