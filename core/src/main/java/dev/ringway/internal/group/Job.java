package dev.ringway.internal.group;

import static java.util.Objects.requireNonNull;

import dev.ringway.Group;
import dev.ringway.Mark;
import dev.ringway.internal.call.CallHistory;
import dev.ringway.internal.call.FlightRecorder;
import dev.ringway.internal.config.Settings;
import dev.ringway.internal.dispatch.Router;
import dev.ringway.internal.engine.Engine;
import dev.ringway.internal.engine.algorithm.AlgorithmRules;
import dev.ringway.internal.engine.algorithm.AlgorithmSelector;
import dev.ringway.internal.health.FailureDetector;
import dev.ringway.internal.health.LocalFailureDetector;
import dev.ringway.internal.health.Quorum;
import dev.ringway.internal.health.control.ControlPlane;
import dev.ringway.internal.health.control.ControlService;
import dev.ringway.internal.health.control.GroupEndpoint;
import dev.ringway.internal.health.control.MemberTable;
import dev.ringway.internal.membership.Applicant;
import dev.ringway.internal.membership.GroupFactory;
import dev.ringway.internal.membership.Growth;
import dev.ringway.internal.membership.MeetingPlace;
import dev.ringway.internal.memory.Allocator;
import dev.ringway.internal.memory.SharedFolder;
import dev.ringway.internal.profile.Profiler;
import dev.ringway.internal.profile.TraceExchange;
import dev.ringway.internal.progress.Driver;
import dev.ringway.internal.spi.Transport;
import dev.ringway.internal.support.Deadline;
import dev.ringway.internal.support.Variables;
import dev.ringway.internal.transport.LaneConnector;
import dev.ringway.internal.transport.Lanes;
import dev.ringway.spi.BackendProvider;
import dev.ringway.spi.Operation;
import java.net.InetAddress;
import java.security.SecureRandom;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What all groups that descend from one join have in common. It creates those groups, and ends when the last of them
 * closes. Any thread may use it.
 */
public final class Job implements GroupFactory<GroupLifecycle> {
    /**
     * What connects this process to the rest of its job. The job takes all of it over.
     *
     * @param sharedFolder where {@code allocate} makes its memory, or null if no other rank could map it
     */
    public record Network(
            ControlService control,
            List<Transport> transports,
            @Nullable SharedFolder sharedFolder,
            MeetingPlace meetingPlace) {}

    /** Opens the network of a job that began with one rank, or returns null if late ranks could never find the job. */
    public interface NetworkOpener {
        @Nullable
        Network open();
    }

    final Settings settings;
    final @Nullable BackendProvider provider;
    private final AlgorithmRules rules;
    private final NetworkOpener opener;
    private final Allocator allocator;
    private final Consumer<Group> observer;

    /** The open groups, and one more while a late rank waits to be admitted. */
    private final AtomicInteger holders = new AtomicInteger();

    private final AtomicInteger jobLocalRank = new AtomicInteger(-1);

    /** The members of the first group, or none in a late rank. */
    private final List<Integer> founders;

    private volatile @Nullable Network network;
    private volatile MemberTable table;
    private final TraceExchange traces = new TraceExchange();
    private volatile @Nullable Profiler profiler;

    /**
     * Makes a job, which has no group yet.
     *
     * @param provider the back end that was asked for, or null for the engine
     * @param network null if this is the job's only member
     */
    public Job(
            Settings settings,
            AlgorithmRules rules,
            @Nullable BackendProvider provider,
            @Nullable Network network,
            NetworkOpener opener,
            Consumer<Group> observer) {
        this.settings = settings;
        this.rules = rules;
        this.provider = provider;
        this.network = network;
        this.opener = opener;
        this.table = network == null ? MemberTable.alone() : network.control().plane().table;
        this.founders = allOf(table.founders());
        this.allocator = new Allocator(network == null ? null : network.sharedFolder());
        this.observer = observer;
        if (network != null) {
            connect(network);
        }
    }

    private void connect(Network open) {
        traces.connect(open.control());
        open.control().beforeLeaving(this::finishProfile);
    }

    /**
     * Starts the profile with this process's first group, if one is wanted, and tells it of the members of a later one.
     */
    private void profile(GroupLifecycle group) {
        Profiler running = profiler;
        Network open = network;
        if (running != null) {
            running.include(group.members());
        } else if (settings.profile() != null) {
            long job = open != null ? open.control().server().job() : new SecureRandom().nextLong();
            profiler = new Profiler(
                    traces, settings.profile(), job, group.submitter.isForeign() ? founders : group.members());
        }
    }

    Mark mark(String name) {
        return traces.tracer.mark(name);
    }

    private void finishProfile() {
        Profiler running = profiler;
        if (running != null) {
            running.finish();
        }
    }

    String backendName() {
        return provider == null ? "engine" : provider.name();
    }

    String algorithmFor(GroupMembership membership, Operation operation, long bytes) {
        return selectorFor(membership)
                .choose(operation, (double) bytes, false, operation.reduces() && settings.reproducible())
                .name();
    }

    private AlgorithmSelector selectorFor(GroupMembership membership) {
        List<Integer> members = membership.connections() == null ? List.of(table.self()) : membership.members();
        return new AlgorithmSelector(membership.hosts().costs(members, settings), rules);
    }

    @Nullable
    SharedFolder sharedFolder() {
        Network open = network;
        return open == null ? null : open.sharedFolder();
    }

    Allocator allocator() {
        return allocator;
    }

    @Nullable
    ControlPlane plane() {
        Network open = network;
        return open == null ? null : open.control().plane();
    }

    /** Opens the network unless it is open, and returns false if this job can have none. */
    synchronized boolean openNetwork() {
        Network opened = network == null ? opener.open() : null;
        if (opened != null) {
            table = opened.control().plane().table;
            connect(opened);
            network = opened;
        }
        return network != null;
    }

    boolean keepMeetingPlaceOpen(MeetingPlace.Role role) {
        Network open = network;
        return open != null && open.meetingPlace().keepOpen(role);
    }

    /** Creates the job's first group, which has all its founders. */
    public Group createWorld(long id) {
        return create(id, founders, null, null);
    }

    /** Creates a group in which this job's only member is one rank among those of another framework. */
    public Group createForeign(int rank, int size, int localRank, int localSize) {
        holders.incrementAndGet();
        GroupLifecycle group = assemble(new GroupMembership(
                1,
                allOf(size),
                rank,
                localRank,
                localSize,
                localRank,
                new HostLayout(table, founders),
                false,
                new FlightRecorder(rank, traces.tracer, 1, 1),
                null));
        return publish(group, group::openLibrary);
    }

    /** Creates a group of some or all of a parent's members. Each of them calls this. */
    Group create(
            long id,
            List<Integer> members,
            @Nullable GroupLifecycle parent,
            BackendLoader.@Nullable ParentLibrary library) {
        GroupWaiter waiter = new GroupWaiter(settings.timeout(), parent, "split");
        GroupLifecycle group = beginGroup(id, members, Quorum.OWN_RANKS, parent);
        try {
            if (!waiter.awaitStart(group)) {
                throw waiter.failureOf(requireNonNull(group.endpoint()));
            }
        } catch (RuntimeException | Error e) {
            group.close();
            throw e;
        }
        return publish(group, () -> group.openLibrary(library));
    }

    /**
     * Takes a late rank through the offers of one application, and returns the group that admits it. Otherwise the job
     * ends, and this throws what ended the application.
     *
     * @param teller the address of the member that it has applied to
     */
    public Group awaitAdmission(CompletableFuture<Applicant.Proposal> first, InetAddress teller, Deadline deadline)
            throws ExecutionException, InterruptedException, TimeoutException {
        holders.incrementAndGet();
        try {
            Growth<GroupLifecycle> growth =
                    new Growth<>(plane(), this, new GroupWaiter(settings.timeout(), null, "join"));
            for (CompletableFuture<Applicant.Proposal> next = first; ; ) {
                Applicant.Proposal proposal = deadline.await(next, () -> {});
                GroupLifecycle group = growth.accept(proposal, teller);
                if (group != null) {
                    return publish(group, group::keepMeetingPlaceOpen);
                }
                next = proposal.next();
            }
        } finally {
            leave(null);
        }
    }

    /** Notes that a shrink or a grow has made one group from another, and returns the new one. */
    Group succeed(GroupLifecycle before, GroupLifecycle after) {
        ControlPlane plane = plane();
        if (plane != null) {
            plane.history.record(table.getAll(before.members()), table.getAll(after.members()));
        }
        return publish(after, () -> {});
    }

    /** Takes the last step that a new group needs, and shows the group to the observer. */
    private Group publish(GroupLifecycle created, Runnable lastStep) {
        try {
            profile(created);
            lastStep.run();
            observer.accept(created.group);
            return created.group;
        } catch (RuntimeException | Error e) {
            created.group.abort(e);
            created.close();
            throw e;
        }
    }

    @Override
    public GroupLifecycle begin(long id, List<Integer> members, Quorum quorum, @Nullable GroupLifecycle predecessor) {
        boolean grows =
                predecessor == null || members.size() > predecessor.members().size();
        GroupLifecycle group = beginGroup(id, members, quorum, grows ? null : predecessor);
        if (predecessor != null) {
            group.submitter.backends.succeed(predecessor.submitter.backends);
        }
        return group;
    }

    private GroupLifecycle beginGroup(
            long id, List<Integer> members, Quorum quorum, @Nullable GroupLifecycle superset) {
        HostLayout hosts = superset != null ? superset.membership.hosts() : new HostLayout(table, members);
        int rank = members.indexOf(table.self());
        List<Integer> local = hosts.topology(members).hostOf(rank);
        int localRank = local.indexOf(rank);
        int localSize = local.size();
        // The launcher's numbers take precedence, as it may have given out the GPUs by them.
        Variables variables = settings.variables();
        int launchersRank = variables.parse("LOCAL_RANK", Integer.toString(localRank), Integer::parseInt);
        jobLocalRank.compareAndSet(-1, launchersRank);
        if (members.equals(founders)) {
            localRank = launchersRank;
            localSize = Math.max(
                    localRank + 1, variables.parse("LOCAL_WORLD_SIZE", Integer.toString(localSize), Integer::parseInt));
        }
        FlightRecorder recorder = new FlightRecorder(rank, traces.tracer, id, members.size());
        holders.incrementAndGet();
        GroupMembership.Connections connections = null;
        if (members.size() > 1) {
            Network open = requireNonNull(network);
            GroupEndpoint endpoint = open.control().plane().newEndpoint(id, members, new CallHistory(recorder), quorum);
            LaneConnector lanes = new LaneConnector(endpoint, open.control().server(), open.transports());
            endpoint.start(lanes);
            connections = new GroupMembership.Connections(endpoint, lanes);
        }
        boolean hasLateRanks = members.stream().anyMatch(member -> member >= founders.size());
        return assemble(new GroupMembership(
                id,
                members,
                rank,
                localRank,
                localSize,
                jobLocalRank.get(),
                hosts,
                hasLateRanks,
                recorder,
                connections));
    }

    /** Assembles the layers that carry out a group's calls. */
    private GroupLifecycle assemble(GroupMembership membership) {
        GroupMembership.Connections connections = membership.connections();
        int rank = membership.rank();
        int size = membership.size();
        boolean oversubscribed = membership.hosts().isOversubscribed(table.self());

        // On an oversubscribed host, a sender that waits for its reader waits for the scheduler.
        Settings.SingleCopy singleCopy = oversubscribed && settings.singleCopy() == Settings.SingleCopy.WHERE_FASTER
                ? Settings.SingleCopy.NEVER
                : settings.singleCopy();
        Engine.Options options = new Engine.Options(
                selectorFor(membership), settings.reproducible(), settings.eagerLimit(), singleCopy, System::nanoTime);
        Engine engine = connections == null
                ? new Engine(0, options, Lanes.NONE, Lanes.NONE)
                : new Engine(
                        rank,
                        options,
                        connections.lanes().collectiveLanes(),
                        connections.lanes().messageLanes());
        FailureDetector detector =
                connections == null ? new LocalFailureDetector(rank, size, settings.timeout()) : connections.endpoint();
        Router router = new Router(engine, rank, size, connections == null && size > 1);
        Driver driver = new Driver(rank, router, membership.recorder(), detector, settings.timeout(), oversubscribed);
        return new GroupLifecycle(this, membership, new CallSubmitter(membership, settings, driver, router), router);
    }

    /** Leaves a group, which has no endpoint if it has one rank, and ends the job if that was the last. */
    void leave(@Nullable GroupEndpoint endpoint) {
        Network open = network;
        if (endpoint != null) {
            requireNonNull(open).control().leave(endpoint);
        }
        if (holders.decrementAndGet() > 0) {
            return;
        }
        finishProfile();
        traces.close();
        if (open != null) {
            open.meetingPlace().close();
            open.control().close();
            open.transports().forEach(Transport::close);
        }
        allocator.close();
    }

    private static List<Integer> allOf(int size) {
        return IntStream.range(0, size).boxed().toList();
    }
}
