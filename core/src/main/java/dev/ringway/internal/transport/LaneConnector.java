package dev.ringway.internal.transport;

import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.health.Failure;
import dev.ringway.internal.health.control.ControlMessage;
import dev.ringway.internal.health.control.ControlServer;
import dev.ringway.internal.health.control.GroupEndpoint;
import dev.ringway.internal.health.control.MessageFraming;
import dev.ringway.internal.spi.Transport;
import dev.ringway.internal.support.Log;
import dev.ringway.internal.support.net.Connection;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.stream.IntStream;

/**
 * Opens the lanes of one group. The lower rank of a pair dials, and offers one transport after another. Owned by the
 * control thread.
 */
public final class LaneConnector implements GroupEndpoint.LaneHandler {
    /** Collectives, messages and windows have lanes of their own, so that none waits behind another. */
    private static final int CHANNELS = 4;

    private final GroupEndpoint group;
    private final ControlServer server;
    private final int localRanks;
    private final List<Transport> transports;
    private final List<LaneTable> tables;
    private final Map<Connection, Transport.PendingLane> offered = new HashMap<>();
    private final Set<String> transportsUsed = new ConcurrentSkipListSet<>();
    private boolean closed;

    public LaneConnector(GroupEndpoint group, ControlServer server, List<Transport> transports) {
        this.group = group;
        this.server = server;
        this.localRanks = (int)
                IntStream.range(0, group.size()).filter(this::sharesHostWith).count();
        this.transports = transports;
        this.tables = IntStream.range(0, CHANNELS)
                .mapToObj(channel -> new LaneTable(group.size(), peer -> server.execute(() -> open(channel, peer))))
                .toList();
    }

    /** Returns the lanes of collectives. Any thread may call this. */
    public Lanes collectiveLanes() {
        return tables.get(0);
    }

    /** Returns the lanes of point-to-point messages. Any thread may call this. */
    public Lanes messageLanes() {
        return tables.get(1);
    }

    /** Returns the two channels of windows. Any thread may call this. */
    public List<Lanes> windowLanes() {
        return List.of(tables.get(2), tables.get(3));
    }

    /** Returns the names of the transports that lanes have been opened over. Any thread may call this. */
    public Set<String> transportsUsed() {
        return Collections.unmodifiableSet(transportsUsed);
    }

    @Override
    public void open(int channel, int peer) {
        if (closed || !tables.get(channel).claim(peer)) {
            return;
        }

        if (peer < group.rank()) {
            group.requestLane(channel, peer);
            return;
        }
        // Ranks that share a lane also need a control link, so that each learns how many calls the other made when it
        // leaves.
        group.whenLinked(peer, () -> {
            try {
                Connection connection = server.dial(
                        group.member(peer).address(), proved -> offer(proved, channel, peer, transports.iterator()));
                connection.onEnd(cause -> {
                    cancel(connection);
                    broken(peer, cause);
                });
            } catch (IOException e) {
                group.fail(new Failure(
                        Reason.BACKEND,
                        List.of(group.rank()),
                        "rank " + group.rank() + " cannot open a connection to rank " + peer + ": " + e.getMessage()));
            }
        });
    }

    private void offer(Connection connection, int channel, int peer, Iterator<Transport> untried) {
        while (untried.hasNext() && !closed) {
            Transport transport = untried.next();
            Transport.PendingLane pending = transport.offer(describe(peer));
            if (pending == null) {
                continue;
            }
            offered.put(connection, pending);
            connection.write(MessageFraming.of(new ControlMessage.LaneOffer(
                    group.id(),
                    channel,
                    group.rank(),
                    transport.name(),
                    new ControlMessage.Parameters(pending.parameters()))));
            MessageFraming.read(connection, reply -> {
                if (reply instanceof ControlMessage.LaneAnswer answer
                        && answer.accepted()
                        && offered.remove(connection) != null) {
                    complete(connection, channel, peer, transport, pending, answer.parameters());
                } else {
                    cancel(connection);
                    offer(connection, channel, peer, untried);
                }
            });
            return;
        }
        connection.close();
        if (!closed) {
            group.fail(new Failure(
                    Reason.BACKEND,
                    List.of(group.rank(), peer),
                    "none of the transports "
                            + transports.stream().map(Transport::name).toList() + " connects rank " + group.rank()
                            + " (" + group.member(group.rank()) + ") to rank " + peer + " (" + group.member(peer)
                            + "); add tcp to RINGWAY_TRANSPORT"));
        }
    }

    @Override
    public void answer(Connection connection, ControlMessage.LaneOffer offer) {
        Transport transport = transports.stream()
                .filter(own -> own.name().equals(offer.transport()))
                .findFirst()
                .orElse(null);
        Transport.PendingLane pending = transport == null || closed
                ? null
                : transport.accept(describe(offer.rank()), offer.parameters().bytes());
        connection.write(MessageFraming.of(new ControlMessage.LaneAnswer(
                pending != null, new ControlMessage.Parameters(pending == null ? new byte[0] : pending.parameters()))));
        if (transport != null && pending != null) {
            connection.whenFlushed(
                    () -> complete(connection, offer.channel(), offer.rank(), transport, pending, offer.parameters()));
            return;
        }
        MessageFraming.read(connection, next -> {
            if (!(next instanceof ControlMessage.LaneOffer another)) {
                throw new ProtocolException("expected another offer");
            }
            answer(connection, another);
        });
    }

    private void complete(
            Connection connection,
            int channel,
            int peer,
            Transport transport,
            Transport.PendingLane pending,
            ControlMessage.Parameters parameters) {
        transportsUsed.add(transport.name());
        try {
            tables.get(channel).add(peer, pending.complete(parameters.bytes(), connection::detach));
            Log.debug("rank " + group.rank() + " reaches rank " + peer + " over " + transport.name());
        } catch (IOException e) {
            pending.cancel();
            broken(peer, e);
        }
        connection.close();
    }

    private Transport.Peer describe(int peer) {
        return new Transport.Peer(peer, sharesHostWith(peer), localRanks);
    }

    private boolean sharesHostWith(int peer) {
        return group.member(peer).sharesHostWith(group.member(group.rank()));
    }

    private void cancel(Connection connection) {
        Transport.PendingLane pending = offered.remove(connection);
        if (pending != null) {
            pending.cancel();
        }
    }

    private void broken(int peer, IOException cause) {
        if (!closed) {
            group.suspect(
                    new Failure(
                            Reason.PEER_LOST,
                            List.of(peer),
                            "rank " + group.rank() + " cannot open a lane to rank " + peer + ": " + cause.getMessage()),
                    0);
        }
    }

    @Override
    public void close() {
        closed = true;
        offered.values().forEach(Transport.PendingLane::cancel);
        offered.clear();
        tables.forEach(LaneTable::close);
    }
}
