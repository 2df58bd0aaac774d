package dev.ringway.internal.bootstrap.rendezvous;

import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.health.Failure;
import dev.ringway.internal.health.control.ControlMessage;
import dev.ringway.internal.health.control.ControlServer;
import dev.ringway.internal.health.control.Member;
import dev.ringway.internal.health.control.MessageFraming;
import dev.ringway.internal.support.Clock;
import dev.ringway.internal.support.Log;
import dev.ringway.internal.support.TextFormat;
import dev.ringway.internal.support.net.Connection;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Collects the registrations on rank 0. It answers every rank with the list of members, or every rank with the same
 * failure. Owned by the control thread. */
final class RendezvousServer {
    /** How long a failed rendezvous stays open, so that ranks which are still starting learn why it failed. */
    private static final long LINGER_NANOS = 2_000_000_000;

    final CompletableFuture<List<Member>> outcome = new CompletableFuture<>();

    private final ControlServer server;
    private final ControlMessage.Register own;
    private final Map<Integer, Member> members = new TreeMap<>();
    private final List<Connection> waiting = new ArrayList<>();
    private final long since = Clock.nanoTime();
    private @Nullable Failure failure;
    private @Nullable String doubt;
    private boolean reportedMissing;
    private int told = 1;
    private long earliestMillis = Long.MAX_VALUE;

    RendezvousServer(ControlServer server, ControlMessage.Register own) {
        this.server = server;
        this.own = own;
        members.put(0, own.member());
    }

    /**
     * Starts to take registrations.
     *
     * @param silence how long to wait before saying, on every rank that has come, who is missing
     */
    void open(Duration silence, Consumer<String> reporter) {
        expireIn(own.timeoutMillis());
        server.schedule(silence.toNanos(), () -> {
            if (isOpen()) {
                String report = TextFormat.ranks(missing()) + " to join";
                reportedMissing = true;
                reporter.accept(report);
                waiting.forEach(connection -> connection.write(MessageFraming.of(new ControlMessage.Waiting(report))));
            }
        });
        server.serve(ControlMessage.Register.class, this::register);
    }

    private boolean isOpen() {
        return failure == null && !outcome.isDone();
    }

    private void register(Connection connection, ControlMessage.Register joining) {
        String otherJob = own.job().conflictWith(joining.job());
        if (otherJob != null) {
            // This job goes on waiting for its own rank.
            refuse(
                    connection,
                    new ControlMessage.Refusal(
                            new Failure(
                                    Reason.MISMATCH,
                                    List.of(joining.rank()),
                                    "rank " + joining.rank() + " has reached another job, whose rank 0 is "
                                            + own.member() + ": this rank has " + otherJob
                                            + "; give each job its own MASTER_PORT"),
                            false));
            return;
        }
        if (failure == null && outcome.isDone()) {
            refuseAsRunning(connection, joining, own.member(), List.copyOf(members.values()));
            return;
        }
        Member holder = members.get(joining.rank());
        waiting.add(connection);
        Failure conflict = failure != null ? failure : conflict(joining, holder);
        if (conflict != null) {
            fail(conflict);
            return;
        }
        members.put(joining.rank(), joining.member());
        connection.write(MessageFraming.of(new ControlMessage.Heartbeat()));
        expireIn(joining.timeoutMillis());
        noteDoubt(joining);
        if (reportedMissing && members.size() < own.size()) {
            connection.write(MessageFraming.of(new ControlMessage.Waiting(TextFormat.ranks(missing()) + " to join")));
        }
        connection.onEnd(_ -> {
            if (isOpen()) {
                fail(new Failure(
                        Reason.PEER_LOST,
                        List.of(joining.rank()),
                        "rank " + joining.rank() + " (" + joining.member()
                                + ") died or gave up while the job was starting"));
            }
        });
        connection.read(1, _ -> connection.close());
        if (members.size() == own.size()) {
            String warning = doubt;
            if (warning != null) {
                Log.warn(warning);
                waiting.forEach(each -> each.write(MessageFraming.of(new ControlMessage.Report(warning))));
            }
            List<Member> all = List.copyOf(members.values());
            ByteBuffer frame = MessageFraming.of(new ControlMessage.Members(all));
            waiting.forEach(each -> each.write(frame.duplicate()));
            waiting.clear();
            outcome.complete(all);
        }
    }

    /**
     * Refuses a rank that has come to a job which is running. If it is a member, it is in a later join, and tries
     * again.
     */
    static void refuseAsRunning(
            Connection connection, ControlMessage.Register joining, Member self, List<Member> members) {
        List<Member> founders = members.stream()
                .filter(member -> member.firstRank() != Member.LATE)
                .toList();
        Member holder = founders.stream()
                .filter(member -> member.firstRank() == joining.rank())
                .findFirst()
                .orElse(null);
        boolean again =
                holder != null && holder.pid() == joining.member().pid() && holder.sharesHostWith(joining.member());
        String text =
                joining.member() + " claims rank " + joining.rank() + ", but the job of " + self + " already has its "
                        + (self.firstRank() == Member.LATE ? "" : founders.size() + " ") + "ranks"
                        + (holder == null ? "" : ", with " + holder + " as that one")
                        + "; give each rank its own RANK, and each job its own MASTER_PORT. To join a running job, set RINGWAY_LATE=true";
        refuse(
                connection,
                new ControlMessage.Refusal(new Failure(Reason.MISMATCH, List.of(joining.rank()), text), again));
    }

    private void noteDoubt(ControlMessage.Register joining) {
        String difference = own.job().doubtAbout(joining.job(), own.member().sharesHostWith(joining.member()));
        if (doubt == null && difference != null) {
            doubt = "two jobs may have mixed: rank " + joining.rank() + " (" + joining.member() + ") " + difference
                    + ". If they are two, give each its own MASTER_PORT. If they are one, set RINGWAY_JOB to the same name on all ranks";
        }
    }

    private @Nullable Failure conflict(ControlMessage.Register joining, @Nullable Member holder) {
        String who = "rank " + joining.rank() + " (" + joining.member() + ")";
        if (joining.size() != own.size()) {
            return new Failure(
                    Reason.MISMATCH,
                    List.of(0, joining.rank()),
                    "the world size differs: rank 0 has WORLD_SIZE=" + own.size() + ", " + who + " has WORLD_SIZE="
                            + joining.size());
        }
        if (holder != null) {
            return new Failure(
                    Reason.MISMATCH,
                    List.of(joining.rank()),
                    "duplicate rank " + joining.rank() + ": both " + holder + " and " + joining.member()
                            + " claim it; RANK counts across the whole job, and each job needs its own MASTER_PORT");
        }
        String difference = own.terms().differenceFrom(joining.terms(), "rank 0", who);
        return difference == null ? null : new Failure(Reason.MISMATCH, List.of(0, joining.rank()), difference);
    }

    private void expireIn(long millis) {
        long atMillis = (Clock.nanoTime() - since) / 1_000_000 + millis;
        if (atMillis < earliestMillis) {
            earliestMillis = atMillis;
            server.schedule(millis * 1_000_000, () -> {
                if (isOpen()) {
                    failure = new Failure(
                            Reason.TIMEOUT,
                            missing(),
                            describeMissing()
                                    + "; see that they were started, with the same MASTER_ADDR, MASTER_PORT, token and RINGWAY_TLS, or raise RINGWAY_TIMEOUT");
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

    private String describeMissing() {
        return TextFormat.ranks(missing()) + " of " + own.size() + " did not join within "
                + TextFormat.duration(Clock.nanoTime() - since);
    }

    private void fail(Failure cause) {
        failure = cause;
        told += waiting.size();
        waiting.forEach(connection -> refuse(connection, new ControlMessage.Refusal(cause, false)));
        waiting.clear();
        boolean more = cause.reason() != Reason.TIMEOUT && told < own.size();
        server.schedule(more ? LINGER_NANOS : 0, () -> outcome.completeExceptionally(cause.toException(null)));
    }

    private static void refuse(Connection connection, ControlMessage.Refusal refusal) {
        connection.write(MessageFraming.of(refusal));
        connection.whenFlushed(connection::close);
    }
}
