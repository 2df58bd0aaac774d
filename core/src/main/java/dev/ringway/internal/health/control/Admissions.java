package dev.ringway.internal.health.control;

import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.health.Failure;
import dev.ringway.internal.health.control.ControlNetwork.Link;
import dev.ringway.internal.support.Log;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The late ranks that have applied to this member, and wait for a {@code grow}. Each keeps a link open, on which it
 * sends heartbeats and gets offers.  Any thread may use it.
 */
public final class Admissions {
    /** The time between two heartbeats of an applicant. */
    public static final long HEARTBEAT_NANOS = 250_000_000;

    /** An applicant that has missed several heartbeats may be stopped, and would hold up a {@code grow}. */
    private static final long MAX_SILENCE_NANOS = 6 * HEARTBEAT_NANOS;

    private static final class Entry {
        final Link link;
        final Member member;
        long heardAtNanos;
        boolean reserved;

        Entry(Link link, Member member) {
            this.link = link;
            this.member = member;
        }
    }

    private final ControlNetwork network;
    private final long livenessNanos;
    private final Map<Long, Entry> entries = new LinkedHashMap<>();
    private ControlMessage.@Nullable Refusal dismissal;
    private volatile boolean anyWaiting;

    Admissions(ControlNetwork network, Duration liveness) {
        this.network = network;
        this.livenessNanos = liveness.toNanos();
    }

    /** Starts to take the applications that meet the job's terms. Only the control thread may call this. */
    void open(JoinTerms own) {
        network.accept(ControlMessage.Apply.class, (link, application) -> accept(link, application, own));
    }

    private synchronized void accept(Link link, ControlMessage.Apply application, JoinTerms own) {
        String difference = own.differenceFrom(application.terms(), "the job", "this late rank");
        if (difference != null) {
            Log.warn("refused the late rank " + application.member() + ", as " + difference);
            refuse(link, new ControlMessage.Refusal(new Failure(Reason.MISMATCH, List.of(), difference), false));
        } else if (dismissal != null) {
            refuse(link, dismissal);
        } else {
            Entry entry = new Entry(link, application.member());
            entries.put(entry.member.incarnation(), entry);
            link.onEnd(_ -> remove(entry));
            heardFrom(entry);
        }
    }

    private synchronized void heardFrom(Entry entry) {
        entry.heardAtNanos = network.nanoTime();
        update();
        entry.link.send(new ControlMessage.Heartbeat());
        entry.link.read(_ -> heardFrom(entry));
    }

    private synchronized void remove(Entry entry) {
        entries.remove(entry.member.incarnation());
        update();
    }

    private void update() {
        anyWaiting = entries.values().stream().anyMatch(this::isWaiting);
    }

    private boolean isWaiting(Entry entry) {
        return !entry.reserved && network.nanoTime() - entry.heardAtNanos < MAX_SILENCE_NANOS;
    }

    /** Returns whether a {@code grow} would find an applicant here. It costs one read. */
    public boolean anyWaiting() {
        return anyWaiting;
    }

    /** Returns the applicants that wait now, and keeps them from other groups until each has had a verdict. */
    public synchronized List<Member> reserve() {
        List<Member> reserved = new ArrayList<>();
        for (Entry entry : List.copyOf(entries.values())) {
            if (isWaiting(entry)) {
                entry.reserved = true;
                reserved.add(entry.member);
            } else if (!entry.reserved && network.nanoTime() - entry.heardAtNanos > livenessNanos) {
                entries.remove(entry.member.incarnation());
                network.execute(entry.link::close);
            }
        }
        update();
        return reserved;
    }

    /** Asks a reserved applicant to start a group. */
    public synchronized void offer(Member applicant, ControlMessage.Offer offer) {
        Entry entry = entries.get(applicant.incarnation());
        if (entry != null) {
            network.execute(() -> entry.link.send(offer));
        }
    }

    /** Tells a reserved applicant whether it has been admitted. If not, it goes on waiting. */
    public synchronized void conclude(Member applicant, boolean admitted) {
        Entry entry = admitted ? entries.remove(applicant.incarnation()) : entries.get(applicant.incarnation());
        if (entry != null) {
            entry.reserved = false;
            network.execute(() -> entry.link.send(new ControlMessage.Verdict(admitted)));
        }
        update();
    }

    /** Turns an applicant away. One that was only out of reach may apply again. */
    public synchronized void refuse(Member applicant, Failure cause) {
        Entry entry = entries.remove(applicant.incarnation());
        if (entry != null) {
            refuse(entry.link, new ControlMessage.Refusal(cause, cause.reason() == Reason.PEER_LOST));
        }
        update();
    }

    /** Turns every applicant away for good, now and later, because the job is ending. */
    public synchronized void dismiss(Failure cause) {
        ControlMessage.Refusal refusal = new ControlMessage.Refusal(cause, false);
        dismissal = refusal;
        entries.values().forEach(entry -> refuse(entry.link, refusal));
        entries.clear();
        update();
    }

    private void refuse(Link link, ControlMessage.Refusal refusal) {
        network.execute(() -> {
            link.send(refusal);
            link.discardMessages();
        });
    }

    synchronized List<String> names() {
        return entries.values().stream().map(entry -> entry.member.toString()).toList();
    }

    /** Puts the names of some applicants in a phrase, or returns nothing if there is none. */
    public static String describe(List<String> names) {
        return names.isEmpty() ? "" : "late ranks that wait here for a grow: " + MembershipHistory.list(names);
    }
}
