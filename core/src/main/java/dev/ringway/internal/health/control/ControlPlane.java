package dev.ringway.internal.health.control;

import static java.util.Objects.requireNonNullElse;

import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.health.CallLog;
import dev.ringway.internal.health.Disconnect;
import dev.ringway.internal.health.Failure;
import dev.ringway.internal.health.JobStatus;
import dev.ringway.internal.health.Quorum;
import dev.ringway.internal.health.monitor.GroupMonitor;
import dev.ringway.internal.health.monitor.MonitorMessage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The control traffic of one member of a job. All its groups share one set of {@link ControlLinks}, and this class
 * routes each message to its group. It does no I/O of its own, so the simulator runs it too. Owned by the control
 * thread, except where a method says otherwise.
 */
public final class ControlPlane {
    private static final int MAX_REMEMBERED_GROUPS = 4096;

    // Any thread may use these three.
    public final MemberTable table;
    public final Admissions admissions;
    public final MembershipHistory history = new MembershipHistory();

    final ControlNetwork network;
    final GroupMonitor.Timeouts timeouts;
    final ControlLinks links;

    private final Map<Long, GroupEndpoint> groups = new LinkedHashMap<>();

    /** The deliveries of messages for groups that this rank is about to join. */
    private final SequencedMap<Long, List<Runnable>> early = new LinkedHashMap<>();

    /** The answers for ranks that ask about groups which this rank has left. */
    private final SequencedMap<Long, List<MonitorMessage>> finalMessages = new LinkedHashMap<>();

    /**
     * The members that have declared this one lost, and what each said. That fails only the groups that they are in.
     */
    private final Map<Integer, String> evictions = new HashMap<>();

    private BiConsumer<Integer, ControlMessage> traceListener = (_, _) -> {};
    private IntConsumer goneListener = _ -> {};

    public ControlPlane(ControlNetwork network, MemberTable table, Duration liveness, GroupMonitor.Timeouts timeouts) {
        this.network = network;
        this.table = table;
        this.timeouts = timeouts;
        this.admissions = new Admissions(network, liveness);
        this.links = new ControlLinks(network, table, liveness, new LinkListener());
    }

    /** Starts to accept links, and late ranks that meet some terms, and to send heartbeats. */
    public void open(JoinTerms terms) {
        links.open();
        admissions.open(terms);
    }

    /**
     * Returns this rank's end of a new group, which must then be {@linkplain GroupEndpoint#start started}. Any thread
     * may call this.
     *
     * @param id a number that is equal on the group's ranks, and that none of them has used before
     * @param members each rank's number in the member table
     */
    public GroupEndpoint newEndpoint(long id, List<Integer> members, CallLog calls, Quorum quorum) {
        return new GroupEndpoint(this, id, members, calls, quorum);
    }

    /** Starts a group's monitor, and tells it what has happened before. */
    void join(GroupEndpoint group) {
        groups.put(group.id(), group);
        group.monitor.start();
        requireNonNullElse(early.remove(group.id()), List.<Runnable>of()).forEach(Runnable::run);
        evictions.forEach((member, text) -> evict(group, member, text));
        for (int rank = 0; rank < group.size(); rank++) {
            Disconnect disconnect = links.disconnectOf(group.memberNumber(rank));
            if (disconnect != null) {
                group.monitor.disconnected(rank, disconnect);
            }
        }
    }

    private static void evict(GroupEndpoint group, int member, String text) {
        if (group.rankOf(member) >= 0) {
            group.monitor.evicted(text);
        }
    }

    @Nullable
    GroupEndpoint group(long id) {
        return groups.get(id);
    }

    Collection<GroupEndpoint> groups() {
        return groups.values();
    }

    /** Fails every group with what a task of the control thread threw, as there is no telling what it left undone. */
    public void failAll(Throwable thrown) {
        List.copyOf(groups.values()).forEach(group -> group.failWith(thrown));
    }

    /** Tells the other ranks of a group that this one leaves it. */
    public void leave(GroupEndpoint group) {
        if (groups.remove(group.id()) != null) {
            finalMessages.put(group.id(), group.monitor.leave());
            forgetOldest(finalMessages);
        }
    }

    /** Leaves every group, closes the links in good order, and runs a task when all peers have confirmed that. */
    public void close(Runnable onDisconnected) {
        for (GroupEndpoint group : List.copyOf(groups.values())) {
            leave(group);
            group.monitor.latch(new Failure(
                    Reason.ABORTED, List.of(group.rank()), "the JVM of rank " + group.rank() + " is exiting"));
        }
        links.close(onDisconnected);
    }

    /** Reports where the ranks of each group are, once they have answered, and how the job's members have changed. */
    public void inspect(Consumer<JobStatus> report) {
        Set<Integer> members = new TreeSet<>();
        groups.values().forEach(group -> members.addAll(group.members()));
        List<CompletableFuture<JobStatus.OfGroup>> reports =
                groups.values().stream().map(GroupEndpoint::inspect).toList();
        var _ = CompletableFuture.allOf(reports.toArray(CompletableFuture<?>[]::new))
                .thenRun(() -> report.accept(new JobStatus(
                        reports.stream().map(CompletableFuture::join).toList(),
                        members,
                        admissions.names(),
                        history.lines())));
    }

    /** Sets what takes the messages of traces, and what is told of each member that is gone. */
    public void onTrace(BiConsumer<Integer, ControlMessage> messages, IntConsumer gone) {
        traceListener = messages;
        goneListener = gone;
    }

    /** Sends a message that belongs to no group. */
    public void send(int member, ControlMessage message) {
        links.send(member, message);
    }

    private static void forgetOldest(SequencedMap<Long, ?> map) {
        if (map.size() > MAX_REMEMBERED_GROUPS) {
            map.pollFirstEntry();
        }
    }

    private final class LinkListener implements ControlLinks.Listener {
        @Override
        public void received(int member, ControlMessage message) {
            if (message instanceof ControlMessage.TracePoll || message instanceof ControlMessage.TraceBatch) {
                traceListener.accept(member, message);
                return;
            }
            long id = switch (message) {
                case ControlMessage.Envelope envelope -> envelope.group();
                case ControlMessage.LaneRequest request -> request.group();
                default -> throw new IllegalStateException("a link does not carry " + message);
            };
            GroupEndpoint group = groups.get(id);
            List<MonitorMessage> answers = finalMessages.get(id);
            if (group != null && group.rankOf(member) < 0) {
                return;
            }
            if (group != null && message instanceof ControlMessage.Envelope envelope) {
                group.monitor.receive(group.rankOf(member), envelope.message());
            } else if (group != null) {
                group.lanes().open(((ControlMessage.LaneRequest) message).channel(), group.rankOf(member));
            } else if (answers == null) {
                early.computeIfAbsent(id, _ -> new ArrayList<>()).add(() -> received(member, message));
                forgetOldest(early);
            } else if (!(message instanceof ControlMessage.Envelope envelope)
                    || envelope.message().isRequest()) {
                answers.forEach(answer -> links.send(member, new ControlMessage.Envelope(id, answer)));
            }
        }

        @Override
        public void disconnected(int member, Disconnect disconnect) {
            goneListener.accept(member);
            for (GroupEndpoint group : groups.values()) {
                if (group.rankOf(member) >= 0) {
                    group.monitor.disconnected(group.rankOf(member), disconnect);
                }
            }
        }

        @Override
        public void evicted(int member, String text) {
            evictions.put(member, text);
            groups.values().forEach(group -> evict(group, member, text));
        }
    }
}
