package dev.ringway.internal.group;

import static java.util.Objects.requireNonNull;

import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.Group;
import dev.ringway.internal.algorithm.Chooser;
import dev.ringway.internal.control.Member;
import dev.ringway.internal.control.Membership;
import dev.ringway.internal.control.Node;
import dev.ringway.internal.engine.Engine;
import dev.ringway.internal.launch.Settings;
import dev.ringway.internal.memory.Allocator;
import dev.ringway.internal.transport.Lanes;
import dev.ringway.internal.watch.Electorate;
import dev.ringway.internal.watch.Failure;
import dev.ringway.internal.watch.Monitor;
import dev.ringway.spi.BackendProvider;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What all groups that descend from one join share. It makes them, and ends with the last. Any thread may use it. */
final class Job {
    private final Settings settings;
    private final @Nullable BackendProvider provider;
    private final Hosts hosts;
    private final int self;
    private final int size;
    private final Allocator allocator;
    private final @Nullable Node node;
    private final Runnable venue;
    private final Consumer<Group> observer;
    private final AtomicInteger seats = new AtomicInteger();
    private final AtomicInteger jobLocalRank = new AtomicInteger(-1);

    /**
     * Takes over what a meeting made.
     *
     * @param provider the back end that was asked for, or null for the engine
     * @param node null in a job of one rank
     */
    Job(
            Settings settings,
            @Nullable BackendProvider provider,
            List<Member> roster,
            int self,
            Allocator allocator,
            @Nullable Node node,
            Runnable venue,
            Consumer<Group> observer) {
        this.settings = settings;
        this.provider = provider;
        this.hosts = new Hosts(roster);
        this.self = self;
        this.size = roster.size();
        this.allocator = allocator;
        this.node = node;
        this.venue = venue;
        this.observer = observer;
    }

    String backendName() {
        return provider == null ? "engine" : provider.name();
    }

    Allocator allocator() {
        return allocator;
    }

    /** Founds a group together with its other members. */
    Group found(long id, List<Integer> members) {
        return found(id, members, null);
    }

    Group found(long id, List<Integer> members, Libraries.@Nullable Heritage heritage) {
        Seat seat = sit(id, members, Electorate.OWN);
        Membership membership = seat.membership();
        try {
            if (membership != null && !await(membership, membership.monitor().founded())) {
                throw requireNonNull(membership.monitor().failure()).toException(null);
            }
        } catch (RuntimeException e) {
            leave(seat);
            throw e;
        }
        return open(seat, heritage);
    }

    /** Founds the group of a group's survivors. If more are lost on the way, that group is shrunk in turn. */
    Group shrink(Seat parent) {
        Membership failed = parent.membership();
        if (failed == null) {
            return found(parent.childId(0, 0), parent.members());
        }
        Monitor monitor = failed.monitor();
        failed.execute(monitor::shrink);
        Monitor.Survivors survivors = await(failed, monitor.survivors());
        Seat seat = sit(
                parent.childId(0, survivors.ranks().hashCode()),
                parent.membersAt(survivors.ranks()),
                survivors.electorate());
        Membership membership = seat.membership();
        boolean founded = false;
        try {
            founded =
                    membership == null || await(membership, membership.monitor().founded());
            return founded ? open(seat, null) : shrink(seat);
        } finally {
            if (!founded) {
                leave(seat);
            }
        }
    }

    private <T> T await(Membership membership, CompletableFuture<T> future) {
        List<Integer> own = List.of(membership.rank());
        try {
            // The monitor keeps the time-out, and knows whom to name. This one holds if the control thread is stuck.
            return future.get(settings.timeout().plusSeconds(5).toNanos(), TimeUnit.NANOSECONDS);
        } catch (ExecutionException e) {
            throw Failure.of((CollectiveException) requireNonNull(e.getCause())).toException(null);
        } catch (TimeoutException e) {
            throw new CollectiveException(
                    Reason.TIMEOUT, own, "the control thread of rank " + membership.rank() + " does not respond", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            Failure failure = new Failure(Reason.ABORTED, own, "rank " + membership.rank() + " was interrupted");
            membership.fail(failure);
            throw failure.toException(e);
        }
    }

    private Seat sit(long id, List<Integer> members, Electorate electorate) {
        int rank = members.indexOf(self);
        List<Integer> local = hosts.topology(members).hostOf(rank);
        int localRank = local.indexOf(rank);
        int localSize = local.size();
        if (members.equals(IntStream.range(0, size).boxed().toList())) {
            // The launcher's word counts, as it may have given out the GPUs by it.
            localRank = settings.variables().parse("LOCAL_RANK", Integer.toString(localRank), Integer::parseInt);
            localSize = Math.max(
                    localRank + 1,
                    settings.variables().parse("LOCAL_WORLD_SIZE", Integer.toString(localSize), Integer::parseInt));
        }
        jobLocalRank.compareAndSet(-1, localRank);
        Recorder recorder = new Recorder();
        seats.incrementAndGet();
        Membership membership =
                members.size() == 1 ? null : requireNonNull(node).found(id, members, recorder.asCalls(), electorate);
        return new Seat(id, members, rank, localRank, localSize, jobLocalRank.get(), recorder, membership);
    }

    /** Opens a group in which this job's only rank sits among another framework's. */
    Group openForeign(Seat seat) {
        seats.incrementAndGet();
        return open(seat, null);
    }

    private Group open(Seat seat, Libraries.@Nullable Heritage heritage) {
        Membership membership = seat.membership();
        int ranks = seat.members().size();
        Engine.Options options = new Engine.Options(
                new Chooser(
                        hosts.costs(membership == null ? List.of(self) : seat.members(), settings),
                        settings.overrides()),
                settings.reproducible(),
                settings.eagerLimit(),
                hosts.isCrowded(self));
        Engine engine = membership == null
                ? new Engine(0, options, Lanes.NONE, Lanes.NONE)
                : new Engine(seat.rank(), options, membership.collectiveLanes(), membership.messageLanes());
        Watch watch = membership == null
                ? new Watch.Alone(seat.rank(), ranks, settings.timeout())
                : new Watch.Shared(membership);
        DeviceRouter router = new DeviceRouter(engine, seat.rank(), ranks, membership == null && ranks > 1);
        Driver driver =
                new Driver(seat.rank(), router, watch, seat.recorder(), settings.timeout(), hosts.isCrowded(self));
        Dispatcher dispatcher = new Dispatcher(seat, settings, driver, router);
        LiveGroup group = new LiveGroup(this, seat, dispatcher);
        BackendProvider library = heritage == null ? provider : heritage.provider();
        if (library != null) {
            try {
                dispatcher.libraries.open(library, heritage);
            } catch (RuntimeException e) {
                group.close();
                throw e;
            }
        }
        return announce(group);
    }

    private Group announce(Group group) {
        try {
            observer.accept(group);
            return group;
        } catch (RuntimeException | Error e) {
            group.abort(e);
            group.close();
            throw e;
        }
    }

    void leave(Seat seat) {
        if (seat.membership() != null) {
            seat.membership().leave();
        }
        if (seats.decrementAndGet() == 0) {
            venue.run();
            if (node != null) {
                node.close();
            }
            allocator.close();
        }
    }
}
