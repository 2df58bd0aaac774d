package dev.ringway.internal.group;

import static java.util.Objects.requireNonNull;

import dev.ringway.Group;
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
import dev.ringway.internal.health.control.ControlService;
import dev.ringway.internal.health.control.GroupEndpoint;
import dev.ringway.internal.health.control.MemberTable;
import dev.ringway.internal.health.monitor.GroupMonitor;
import dev.ringway.internal.memory.Allocator;
import dev.ringway.internal.memory.SharedFolder;
import dev.ringway.internal.progress.Driver;
import dev.ringway.internal.spi.Transport;
import dev.ringway.internal.support.Variables;
import dev.ringway.internal.transport.LaneConnector;
import dev.ringway.internal.transport.Lanes;
import dev.ringway.spi.BackendProvider;
import dev.ringway.spi.Operation;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What all groups that descend from one join have in common. It creates those groups, and ends when the last of them
 * closes. Any thread may use it.
 */
public final class Job {
    /**
     * What connects this process to the rest of its job. The job takes all of it over.
     *
     * @param sharedFolder where {@code allocate} makes its memory, or null if no other rank could map it
     * @param closeRendezvous closes the store, if this rank serves it
     */
    public record Network(
            ControlService control,
            List<Transport> transports,
            @Nullable SharedFolder sharedFolder,
            Runnable closeRendezvous) {}

    private final Settings settings;
    private final AlgorithmRules rules;
    private final @Nullable BackendProvider provider;
    private final MemberTable table;
    private final @Nullable Network network;
    private final HostLayout hosts;
    private final Allocator allocator;
    private final Consumer<Group> observer;
    private final AtomicInteger openGroups = new AtomicInteger();
    private final AtomicInteger jobLocalRank = new AtomicInteger(-1);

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
            MemberTable table,
            @Nullable Network network,
            Consumer<Group> observer) {
        this.settings = settings;
        this.rules = rules;
        this.provider = provider;
        this.table = table;
        this.network = network;
        this.hosts = new HostLayout(table);
        this.allocator = new Allocator(network == null ? null : network.sharedFolder());
        this.observer = observer;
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
        return new AlgorithmSelector(
                hosts.costs(membership.connections() == null ? List.of(table.self()) : membership.members(), settings),
                rules);
    }

    Allocator allocator() {
        return allocator;
    }

    /** Creates the job's first group, which has all its members. */
    public Group createWorld(long id) {
        return create(id, allOf(table.size()), null, null);
    }

    /** Creates a group in which this job's only member is one rank among those of another framework. */
    public Group createForeign(int rank, int size, int localRank, int localSize) {
        openGroups.incrementAndGet();
        return open(
                new GroupMembership(
                        1, allOf(size), rank, localRank, localSize, localRank, new FlightRecorder(rank), null),
                null);
    }

    /** Creates a group. Each of its members calls this. */
    Group create(
            long id,
            List<Integer> members,
            @Nullable CallSubmitter creator,
            BackendLoader.@Nullable ParentLibrary parent) {
        GroupStart start = new GroupStart(settings.timeout(), creator, false);
        GroupMembership membership = join(id, members, Quorum.OWN_RANKS);
        try {
            if (membership.connections() != null && !start.awaitBarrier(endpointOf(membership))) {
                throw start.failureOf(endpointOf(membership));
            }
        } catch (RuntimeException | Error e) {
            leave(membership);
            throw e;
        }
        return open(membership, parent);
    }

    /** Creates the group of a group's survivors. If more ranks are lost on the way, that group is shrunk in turn. */
    Group shrink(GroupMembership parent, CallSubmitter creator) {
        if (parent.connections() == null) {
            return create(parent.childId(0, 0), parent.members(), null, null);
        }
        GroupStart start = new GroupStart(settings.timeout(), creator, true);
        GroupEndpoint failed = endpointOf(parent);
        GroupMonitor.Survivors survivors = start.await(failed, failed.shrink());
        GroupMembership membership = join(
                parent.childId(0, survivors.ranks().hashCode()),
                parent.membersAt(survivors.ranks()),
                survivors.quorum());
        boolean started = false;
        try {
            started = membership.connections() == null || start.awaitBarrier(endpointOf(membership));
            return started ? open(membership, null) : shrink(membership, creator);
        } finally {
            if (!started) {
                leave(membership);
            }
        }
    }

    /** Starts to take part in a group, without waiting for its other members. */
    private GroupMembership join(long id, List<Integer> members, Quorum quorum) {
        int rank = members.indexOf(table.self());
        List<Integer> local = hosts.topology(members).hostOf(rank);
        int localRank = local.indexOf(rank);
        int localSize = local.size();
        if (members.equals(allOf(table.size()))) {
            // The launcher's numbers take precedence, as it may have given out the GPUs by them.
            Variables variables = settings.variables();
            localRank = variables.parse("LOCAL_RANK", Integer.toString(localRank), Integer::parseInt);
            localSize = Math.max(
                    localRank + 1, variables.parse("LOCAL_WORLD_SIZE", Integer.toString(localSize), Integer::parseInt));
        }
        jobLocalRank.compareAndSet(-1, localRank);
        FlightRecorder recorder = new FlightRecorder(rank);
        openGroups.incrementAndGet();
        GroupMembership.Connections connections = null;
        if (members.size() > 1) {
            ControlService control = requireNonNull(network).control();
            GroupEndpoint endpoint = control.plane().newEndpoint(id, members, new CallHistory(recorder), quorum);
            LaneConnector lanes = new LaneConnector(endpoint, control.server(), network.transports());
            endpoint.start(lanes);
            connections = new GroupMembership.Connections(endpoint, lanes);
        }
        return new GroupMembership(id, members, rank, localRank, localSize, jobLocalRank.get(), recorder, connections);
    }

    /** Assembles the layers that carry out a group's calls, and opens its library. */
    private Group open(GroupMembership membership, BackendLoader.@Nullable ParentLibrary parent) {
        GroupMembership.Connections connections = membership.connections();
        int rank = membership.rank();
        int size = membership.size();
        boolean oversubscribed = hosts.isOversubscribed(table.self());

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
        CallSubmitter submitter = new CallSubmitter(membership, settings, driver, router);
        Group group = new LiveGroup(this, membership, submitter, router);
        BackendProvider library = parent == null ? provider : parent.provider();
        try {
            if (library != null) {
                submitter.backends.open(library, parent);
            }
            observer.accept(group);
            return group;
        } catch (RuntimeException | Error e) {
            group.abort(e);
            group.close();
            throw e;
        }
    }

    void leave(GroupMembership membership) {
        if (membership.connections() != null) {
            requireNonNull(network).control().leave(endpointOf(membership));
        }
        if (openGroups.decrementAndGet() > 0) {
            return;
        }
        if (network != null) {
            network.closeRendezvous().run();
            network.control().close();
            network.transports().forEach(Transport::close);
        }
        allocator.close();
    }

    private static GroupEndpoint endpointOf(GroupMembership membership) {
        return requireNonNull(membership.connections()).endpoint();
    }

    private static List<Integer> allOf(int size) {
        return IntStream.range(0, size).boxed().toList();
    }
}
