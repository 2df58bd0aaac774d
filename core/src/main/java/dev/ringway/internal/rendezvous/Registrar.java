package dev.ringway.internal.rendezvous;

import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.control.Frames;
import dev.ringway.internal.control.Member;
import dev.ringway.internal.control.Message;
import dev.ringway.internal.control.Switchboard;
import dev.ringway.internal.net.Connection;
import dev.ringway.internal.net.Reactor;
import dev.ringway.internal.text.Log;
import dev.ringway.internal.text.Words;
import dev.ringway.internal.watch.Failure;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Rank 0's list of who has come. It answers all with the roster, or all with one failure. Owned by the control thread. */
final class Registrar {
    /** How long a failed meeting stays open, so that ranks on their way learn why it failed. */
    private static final long LINGER_NANOS = 2_000_000_000;

    final CompletableFuture<List<Member>> outcome = new CompletableFuture<>();

    private final Reactor reactor;
    private final Message.Enrol own;
    private final Map<Integer, Member> members = new TreeMap<>();
    private final List<Connection> waiting = new ArrayList<>();
    private final long since = System.nanoTime();
    private @Nullable Failure failure;
    private int told = 1;
    private long earliestMillis = Long.MAX_VALUE;

    Registrar(Reactor reactor, Message.Enrol own) {
        this.reactor = reactor;
        this.own = own;
        members.put(0, own.member());
    }

    void open(Switchboard switchboard, Duration warnAfter) {
        expireIn(own.patienceMillis());
        reactor.schedule(warnAfter.toNanos(), () -> {
            if (isOpen()) {
                Log.warn(lateness());
            }
        });
        switchboard.serve(Message.Enrol.class, this::enrol);
    }

    private boolean isOpen() {
        return failure == null && !outcome.isDone();
    }

    private void enrol(Connection connection, Message.Enrol guest) {
        Member holder = members.get(guest.rank());
        if (failure == null && outcome.isDone()) {
            boolean again =
                    holder != null && holder.pid() == guest.member().pid() && holder.sharesHostWith(guest.member());
            refuse(
                    connection,
                    new Message.Refusal(
                            new Failure(
                                    Reason.MISMATCH,
                                    List.of(guest.rank()),
                                    guest.member() + " claims rank " + guest.rank()
                                            + ", but the job of " + own.member() + " already has its " + own.size()
                                            + " ranks" + (holder == null ? "" : ", with " + holder + " as that one")
                                            + "; give each rank its own RANK, and each job its own MASTER_PORT"),
                            again));
            return;
        }
        waiting.add(connection);
        Failure objection = failure != null ? failure : objection(guest, holder);
        if (objection != null) {
            fail(objection);
            return;
        }
        members.put(guest.rank(), guest.member());
        connection.write(Frames.of(new Message.Heartbeat()));
        expireIn(guest.patienceMillis());
        connection.onEnd(_ -> {
            if (isOpen()) {
                fail(new Failure(
                        Reason.PEER_LOST,
                        List.of(guest.rank()),
                        "rank " + guest.rank() + " (" + guest.member()
                                + ") died or gave up while the job was starting"));
            }
        });
        connection.read(1, _ -> connection.close());
        if (members.size() == own.size()) {
            List<Member> roster = List.copyOf(members.values());
            ByteBuffer frame = Frames.of(new Message.Roster(roster));
            waiting.forEach(each -> each.write(frame.duplicate()));
            waiting.clear();
            outcome.complete(roster);
        }
    }

    private @Nullable Failure objection(Message.Enrol guest, @Nullable Member holder) {
        String who = "rank " + guest.rank() + " (" + guest.member() + ")";
        if (guest.size() != own.size()) {
            return new Failure(
                    Reason.MISMATCH,
                    List.of(0, guest.rank()),
                    "the world size differs: rank 0 has WORLD_SIZE=" + own.size() + ", " + who + " has WORLD_SIZE="
                            + guest.size());
        }
        if (holder != null) {
            return new Failure(
                    Reason.MISMATCH,
                    List.of(guest.rank()),
                    "duplicate rank " + guest.rank() + ": both " + holder + " and " + guest.member()
                            + " claim it; RANK counts across the whole job, and each job needs its own MASTER_PORT");
        }
        for (int i = 0; i < own.settings().size(); i++) {
            if (!own.settings().get(i).equals(guest.settings().get(i))) {
                return new Failure(
                        Reason.MISMATCH,
                        List.of(0, guest.rank()),
                        "a setting differs: rank 0 has " + own.settings().get(i) + ", " + who + " has "
                                + guest.settings().get(i));
            }
        }
        return null;
    }

    private void expireIn(long millis) {
        long atMillis = (System.nanoTime() - since) / 1_000_000 + millis;
        if (atMillis < earliestMillis) {
            earliestMillis = atMillis;
            reactor.schedule(millis * 1_000_000, () -> {
                if (isOpen()) {
                    failure = new Failure(
                            Reason.TIMEOUT,
                            missing(),
                            lateness()
                                    + "; see that they were started, with the same MASTER_ADDR, MASTER_PORT and token, or raise RINGWAY_TIMEOUT");
                    fail(failure);
                }
            });
        }
    }

    private List<Integer> missing() {
        return IntStream.range(0, own.size())
                .filter(rank -> !members.containsKey(rank))
                .boxed()
                .toList();
    }

    private String lateness() {
        return Words.ranks(missing()) + " of " + own.size() + " did not join within "
                + Words.duration(System.nanoTime() - since);
    }

    private void fail(Failure cause) {
        failure = cause;
        told += waiting.size();
        waiting.forEach(connection -> refuse(connection, new Message.Refusal(cause, false)));
        waiting.clear();
        boolean more = cause.reason() != Reason.TIMEOUT && told < own.size();
        reactor.schedule(more ? LINGER_NANOS : 0, () -> outcome.completeExceptionally(cause.toException(null)));
    }

    private static void refuse(Connection connection, Message.Refusal refusal) {
        connection.write(Frames.of(refusal));
        connection.whenFlushed(connection::close);
    }
}
