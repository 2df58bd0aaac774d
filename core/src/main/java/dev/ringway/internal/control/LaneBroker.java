package dev.ringway.internal.control;

import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.net.Connection;
import dev.ringway.internal.text.Log;
import dev.ringway.internal.transport.Lanes;
import dev.ringway.internal.transport.Transport;
import dev.ringway.internal.watch.Failure;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Opens the lanes of one group. The lower rank of a pair dials, and offers one transport after another. Owned by the
 * control thread.
 */
final class LaneBroker {
    /** Collectives and point-to-point messages have lanes of their own, so that neither waits behind the other. */
    static final int CHANNELS = 2;

    private final Membership group;
    private final Switchboard switchboard;
    private final Links links;
    private final List<Transport> transports;
    private final List<LaneTable> tables;
    private final Map<Connection, Transport.Proposal> offered = new HashMap<>();
    private boolean closed;

    LaneBroker(Membership group, int size, Switchboard switchboard, Links links, List<Transport> transports) {
        this.group = group;
        this.switchboard = switchboard;
        this.links = links;
        this.transports = transports;
        this.tables = IntStream.range(0, CHANNELS)
                .mapToObj(channel ->
                        new LaneTable(size, peer -> switchboard.reactor().execute(() -> open(channel, peer))))
                .toList();
    }

    /** Any thread may call this. */
    Lanes lanes(int channel) {
        return tables.get(channel);
    }

    void open(int channel, int peer) {
        if (closed || !tables.get(channel).claim(peer)) {
            return;
        }
        int member = group.indexOf(peer);
        if (peer < group.rank()) {
            links.send(member, new Message.LaneRequest(group.id(), channel));
            return;
        }
        // Ranks that share a lane share a link, over which each hears how far the other got when it leaves.
        links.whenLinked(member, () -> {
            try {
                Connection connection = switchboard.dial(
                        group.member(peer), proved -> offer(proved, channel, peer, transports.iterator()));
                connection.onEnd(cause -> {
                    withdraw(connection);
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
            Transport.Proposal proposal = transport.offer(describe(peer));
            if (proposal == null) {
                continue;
            }
            offered.put(connection, proposal);
            connection.write(Frames.of(new Message.LaneOffer(
                    group.id(), channel, group.rank(), transport.name(), new Message.Terms(proposal.terms()))));
            Frames.read(connection, reply -> {
                if (reply instanceof Message.LaneAnswer answer
                        && answer.accepted()
                        && offered.remove(connection) != null) {
                    settle(connection, channel, peer, transport, proposal, answer.terms());
                } else {
                    withdraw(connection);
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

    void answer(Connection connection, Message.LaneOffer offer) {
        Transport transport = transports.stream()
                .filter(own -> own.name().equals(offer.transport()))
                .findFirst()
                .orElse(null);
        Transport.Proposal proposal = transport == null || closed
                ? null
                : transport.accept(describe(offer.rank()), offer.terms().bytes());
        connection.write(Frames.of(new Message.LaneAnswer(
                proposal != null, new Message.Terms(proposal == null ? new byte[0] : proposal.terms()))));
        if (transport != null && proposal != null) {
            connection.whenFlushed(
                    () -> settle(connection, offer.channel(), offer.rank(), transport, proposal, offer.terms()));
            return;
        }
        Frames.read(connection, next -> {
            if (!(next instanceof Message.LaneOffer another)) {
                throw new ProtocolException("expected another offer");
            }
            answer(connection, another);
        });
    }

    private void settle(
            Connection connection,
            int channel,
            int peer,
            Transport transport,
            Transport.Proposal proposal,
            Message.Terms terms) {
        try {
            tables.get(channel).add(peer, proposal.settle(terms.bytes(), connection::detach));
            Log.debug("rank " + group.rank() + " reaches rank " + peer + " over " + transport.name());
        } catch (IOException e) {
            proposal.withdraw();
            broken(peer, e);
        }
        connection.close();
    }

    private Transport.Peer describe(int peer) {
        return new Transport.Peer(
                peer, group.member(peer).sharesHostWith(group.member(group.rank())), group.localRanks());
    }

    private void withdraw(Connection connection) {
        Transport.Proposal proposal = offered.remove(connection);
        if (proposal != null) {
            proposal.withdraw();
        }
    }

    private void broken(int peer, IOException cause) {
        if (!closed) {
            group.monitor()
                    .suspect(
                            new Failure(
                                    Reason.PEER_LOST,
                                    List.of(peer),
                                    "rank " + group.rank() + " cannot open a lane to rank " + peer + ": "
                                            + cause.getMessage()),
                            0);
        }
    }

    void close() {
        closed = true;
        offered.values().forEach(Transport.Proposal::withdraw);
        offered.clear();
        tables.forEach(LaneTable::close);
    }
}
