package dev.ringway.internal.control;

import static java.util.Objects.requireNonNullElse;

import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.launch.Settings;
import dev.ringway.internal.net.Connection;
import dev.ringway.internal.net.Waits;
import dev.ringway.internal.text.Log;
import dev.ringway.internal.transport.Transport;
import dev.ringway.internal.watch.Electorate;
import dev.ringway.internal.watch.Failure;
import dev.ringway.internal.watch.Loss;
import dev.ringway.internal.watch.Monitor;
import dev.ringway.internal.watch.Notice;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One rank's end of a job: the control thread and the connections that all groups descending from one join share. It
 * routes each message to its group. Owned by the control thread, except for the public methods.
 */
public final class Node implements AutoCloseable {
    private static final Duration LINGER = Duration.ofSeconds(2);
    private static final int MOST_REMEMBERED = 4096;

    final Switchboard switchboard;
    final List<Member> roster;
    final int self;
    final Monitor.Patience patience;
    final List<Transport> transports;
    final Links links;

    private final Map<Long, Membership> groups = new LinkedHashMap<>();

    /** What came for groups that this rank is about to found. */
    private final SequencedMap<Long, List<Runnable>> early = new LinkedHashMap<>();

    /** What to tell those who ask after groups that this rank has left. */
    private final SequencedMap<Long, List<Notice>> lastWords = new LinkedHashMap<>();

    private final Thread exitHook = Thread.ofPlatform().name("ringway-exit").unstarted(this::withdraw);
    private final CountDownLatch drained = new CountDownLatch(1);
    private @Nullable String expulsion;

    /** Takes over a switchboard and the transports. */
    public Node(Switchboard switchboard, List<Member> roster, int self, Settings settings, List<Transport> transports) {
        this.switchboard = switchboard;
        this.roster = roster;
        this.self = self;
        this.patience = new Monitor.Patience(
                settings.warnAfter().toNanos(), settings.timeout().toNanos());
        this.transports = transports;
        this.links = new Links(switchboard, roster, self, settings.liveness(), new Router());
        switchboard.reactor().execute(() -> {
            links.open();
            switchboard.serve(Message.LaneOffer.class, this::offered);
            switchboard.serve(Message.Inspect.class, (connection, _) -> inspect(connection));
        });
        changeHooks(() -> Runtime.getRuntime().addShutdownHook(exitHook));
    }

    /**
     * Starts to found a group, which its monitor reports the end of.
     *
     * @param id a number that is equal on its ranks, and new to each
     * @param members its ranks' numbers in the roster
     */
    public Membership found(long id, List<Integer> members, Membership.Calls calls, Electorate electorate) {
        Membership group = new Membership(this, id, members, calls, electorate);
        switchboard.reactor().execute(() -> {
            groups.put(id, group);
            group.monitor().found();
            requireNonNullElse(early.remove(id), List.<Runnable>of()).forEach(Runnable::run);
            if (expulsion != null) {
                group.monitor().expelled(expulsion);
            }
            for (int rank = 0; rank < members.size(); rank++) {
                Loss loss = links.lossOf(members.get(rank));
                if (loss != null) {
                    group.monitor().gone(rank, loss);
                }
            }
        });
        return group;
    }

    void leave(Membership group) {
        CountDownLatch left = new CountDownLatch(1);
        switchboard.reactor().execute(() -> {
            try {
                sayBye(group);
                group.broker().close();
            } finally {
                left.countDown();
            }
        });
        Waits.uninterruptibly(LINGER.multipliedBy(5), left);
    }

    private void sayBye(Membership group) {
        if (groups.remove(group.id()) != null) {
            lastWords.put(group.id(), group.sayBye());
            forgetOldest(lastWords);
        }
    }

    private static void forgetOldest(SequencedMap<Long, ?> map) {
        if (map.size() > MOST_REMEMBERED) {
            map.pollFirstEntry();
        }
    }

    private void offered(Connection connection, Message.LaneOffer offer) {
        Membership group = groups.get(offer.group());
        if (group == null) {
            connection.close();
        } else {
            group.broker().answer(connection, offer);
        }
    }

    private void inspect(Connection connection) {
        List<CompletableFuture<String>> reports = new ArrayList<>();
        for (Membership group : groups.values()) {
            reports.add(new CompletableFuture<>());
            group.inspect(reports.getLast()::complete);
        }
        var _ = CompletableFuture.allOf(reports.toArray(CompletableFuture<?>[]::new))
                .thenRun(() -> {
                    connection.write(Frames.of(new Message.Report(
                            reports.stream().map(CompletableFuture::join).collect(Collectors.joining("\n")))));
                    connection.whenFlushed(connection::close);
                });
    }

    /** Leaves every group and says farewell. As the JVM exits, this tells the others that the rank did not die. */
    private void withdraw() {
        switchboard.reactor().execute(() -> {
            for (Membership group : List.copyOf(groups.values())) {
                sayBye(group);
                group.monitor()
                        .latch(new Failure(
                                Reason.ABORTED,
                                List.of(group.rank()),
                                "the JVM of rank " + group.rank() + " is exiting"));
            }
            links.close(drained::countDown);
        });
        Waits.uninterruptibly(LINGER, drained);
    }

    @Override
    public void close() {
        changeHooks(() -> Runtime.getRuntime().removeShutdownHook(exitHook));
        withdraw();
        switchboard.close();
        transports.forEach(Transport::close);
    }

    private static void changeHooks(Runnable change) {
        try {
            change.run();
        } catch (IllegalStateException exiting) {
            Log.debug("the JVM is exiting already");
        }
    }

    private final class Router implements Links.Listener {
        @Override
        public void received(int member, Message message) {
            long id = switch (message) {
                case Message.Envelope envelope -> envelope.group();
                case Message.LaneRequest request -> request.group();
                default -> throw new IllegalStateException("a link does not carry " + message);
            };
            Membership group = groups.get(id);
            List<Notice> words = lastWords.get(id);
            if (group != null && message instanceof Message.Envelope envelope) {
                group.monitor().receive(group.rankOf(member), envelope.notice());
            } else if (group != null) {
                group.broker().open(((Message.LaneRequest) message).channel(), group.rankOf(member));
            } else if (words == null) {
                early.computeIfAbsent(id, _ -> new ArrayList<>()).add(() -> received(member, message));
                forgetOldest(early);
            } else if (!(message instanceof Message.Envelope envelope)
                    || envelope.notice().isRequest()) {
                words.forEach(notice -> links.send(member, new Message.Envelope(id, notice)));
            }
        }

        @Override
        public void gone(int member, Loss loss) {
            for (Membership group : groups.values()) {
                if (group.rankOf(member) >= 0) {
                    group.monitor().gone(group.rankOf(member), loss);
                }
            }
        }

        @Override
        public void expelled(String text) {
            expulsion = text;
            groups.values().forEach(group -> group.monitor().expelled(text));
        }
    }
}
