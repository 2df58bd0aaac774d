package dev.ringway.internal.profile;

import static java.util.Objects.requireNonNull;

import dev.ringway.internal.call.CallTracer;
import dev.ringway.internal.call.TraceBuffer;
import dev.ringway.internal.call.TracedCall;
import dev.ringway.internal.health.control.ControlMessage;
import dev.ringway.internal.health.control.ControlService;
import dev.ringway.internal.health.control.MemberTable;
import dev.ringway.internal.support.net.WireWriter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Carries traced calls between the ranks of a job. It answers the polls of any collector, and hands the answers to this
 * rank's own. Each collector has a <i>session</i>, for which every rank keeps a buffer. Any thread may use it.
 */
public final class TraceExchange {
    /** The session of {@code RINGWAY_PROFILE}. Those of {@code ringway status} have random numbers. */
    static final long PROFILE = 0;

    static final int EVERYTHING = Integer.MAX_VALUE;

    /** A session whose collector has fallen silent for this long is closed. */
    private static final long ABANDONED_NANOS = 10_000_000_000L;

    /** An answer, with the time of its arrival. */
    record Arrival(int member, ControlMessage.TraceBatch batch, long at) {}

    private static final class Session {
        final TraceBuffer buffer;
        long polledAt = System.nanoTime();

        Session(TraceBuffer buffer) {
            this.buffer = buffer;
        }
    }

    public final CallTracer tracer = new CallTracer(System::nanoTime);

    /** When this rank began to join. No rank of its first group can have made a call before that. */
    final long createdAt = System.nanoTime();

    private final Map<Long, Session> sessions = new HashMap<>();
    private final Map<Long, BlockingQueue<Arrival>> inboxes = new ConcurrentHashMap<>();
    private final Set<Integer> gone = ConcurrentHashMap.newKeySet();
    private volatile MemberTable table = MemberTable.alone();
    private volatile @Nullable ControlService control;
    private volatile boolean closed;

    /** Starts to take part in a job of several ranks. */
    public void connect(ControlService service) {
        table = service.plane().table;
        control = service;
        service.server().execute(() -> {
            service.plane().onTrace(this::receive, gone::add);
            service.server()
                    .serve(
                            ControlMessage.Inspect.class,
                            (connection, request) -> StatusReport.send(this, service, connection, request));
        });
    }

    /** Notes that this rank has left the job, which ends what it is measuring for {@code ringway status}. */
    public void close() {
        closed = true;
    }

    boolean isClosed() {
        return closed;
    }

    MemberTable table() {
        return table;
    }

    boolean isGone(int member) {
        return gone.contains(member);
    }

    /** Makes sure that this rank will notice when another is gone. */
    void watch(int member) {
        send(member, ControlMessage.Heartbeat::new);
    }

    /** Returns the queue in which a session's answers arrive, until {@link #closeInbox}. */
    BlockingQueue<Arrival> inbox(long session) {
        return inboxes.computeIfAbsent(session, _ -> new LinkedBlockingQueue<>());
    }

    void closeInbox(long session) {
        inboxes.remove(session);
    }

    /**
     * Asks a member, which may be this one, for its oldest calls.
     *
     * @param limit how many; {@link #EVERYTHING} is this collector's last request
     */
    void poll(int member, long session, int capacity, int limit) {
        Supplier<ControlMessage> poll = () -> new ControlMessage.TracePoll(session, capacity, limit, System.nanoTime());
        if (member == table.self()) {
            deliver(member, answer((ControlMessage.TracePoll) poll.get()));
        } else {
            send(member, poll);
        }
    }

    /** Sends what is left of this rank's session to a collector that has not asked. */
    void push(int collector, long session) {
        send(collector, () -> answer(new ControlMessage.TracePoll(session, 0, EVERYTHING, 0)));
    }

    private void send(int member, Supplier<ControlMessage> message) {
        ControlService service = requireNonNull(control);
        // A message is made at the last moment, as it carries the time.
        service.server().execute(() -> service.plane().send(member, message.get()));
    }

    private void receive(int member, ControlMessage message) {
        if (message instanceof ControlMessage.TracePoll poll) {
            requireNonNull(control).plane().send(member, answer(poll));
            requireNonNull(control).server().schedule(ABANDONED_NANOS, this::closeAbandoned);
        } else {
            deliver(member, (ControlMessage.TraceBatch) message);
        }
    }

    private void deliver(int member, ControlMessage.TraceBatch batch) {
        BlockingQueue<Arrival> inbox = inboxes.get(batch.session());
        if (inbox != null) {
            inbox.add(new Arrival(member, batch, System.nanoTime()));
        }
    }

    /** Starts to keep this rank's calls for a session. */
    synchronized void open(long session, int capacity) {
        sessions.computeIfAbsent(session, _ -> new Session(tracer.open(capacity)));
    }

    private synchronized ControlMessage.TraceBatch answer(ControlMessage.TracePoll poll) {
        long arrivedAt = System.nanoTime();
        if (poll.session() != PROFILE && poll.limit() != EVERYTHING) {
            open(poll.session(), poll.capacity());
        }
        Session session = sessions.get(poll.session());
        List<TracedCall> calls = List.of();
        if (session != null) {
            session.polledAt = arrivedAt;
            calls = tracer.take(session.buffer, poll.limit());
            // The profile goes on under the next collector if this rank outlives the present one.
            if (poll.limit() == EVERYTHING && poll.session() != PROFILE) {
                tracer.close(session.buffer);
                sessions.remove(poll.session());
            }
        }
        byte[] bytes = new WireWriter().put(calls, TracedCall::writeTo).toBytes();
        return new ControlMessage.TraceBatch(
                poll.session(),
                poll.limit() == EVERYTHING,
                poll.sentAt(),
                arrivedAt,
                System.nanoTime(),
                new ControlMessage.Parameters(bytes));
    }

    private synchronized void closeAbandoned() {
        sessions.entrySet().removeIf(each -> {
            boolean abandoned =
                    each.getKey() != PROFILE && System.nanoTime() - each.getValue().polledAt >= ABANDONED_NANOS;
            if (abandoned) {
                tracer.close(each.getValue().buffer);
            }
            return abandoned;
        });
    }
}
