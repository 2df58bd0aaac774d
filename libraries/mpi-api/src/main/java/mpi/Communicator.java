package mpi;

import static java.util.Objects.requireNonNull;

import dev.ringway.AsyncCollectives;
import dev.ringway.Buffer;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Comm} stands for: a group of Ringway's, and the calls that are running on it. Any thread may use it.
 */
final class Communicator {
    private static final int MIN_SWEEP_SIZE = 64;

    final Session session;
    final dev.ringway.Group group;
    final int rank;
    final int size;

    /** The world rank of each rank. */
    final int[] members;

    final Messages messages;

    /** The calls that no wait or test has seen end, oldest first. Its lock also guards the fields below. */
    private final Set<Operation> running = new LinkedHashSet<>();

    private int sweepSize = MIN_SWEEP_SIZE;
    private int backgroundDuplicates;
    private boolean freed;

    Communicator(Session session, dev.ringway.Group group, int[] members) {
        this.session = session;
        this.group = group;
        this.rank = group.rank();
        this.size = group.size();
        this.members = members;
        this.messages = new Messages(this, group);
    }

    int requireRank(int given, int errorClass) {
        if (given < 0 || given >= size) {
            throw new MPIException(
                    errorClass, "there is no rank " + given + " in a communicator of " + size + ", on rank " + rank);
        }
        return given;
    }

    /** Returns whether this rank is the root of a collective, or throws if there is no such rank. */
    boolean isRoot(int root) {
        return requireRank(root, MPI.ERR_ROOT) == rank;
    }

    /** Returns the ranks here of some processes, or throws if one is not a member. */
    int[] ranksOf(Group processes) {
        int[] ranks = new Group(members, session.worldRank).ranksOf(processes);
        if (Arrays.stream(ranks).anyMatch(member -> member == MPI.UNDEFINED)) {
            throw new MPIException(MPI.ERR_GROUP, "the group has a process that is not in the communicator");
        }
        return ranks;
    }

    Communicator duplicate() {
        return session.open(MPIException.translating(group::duplicate), members);
    }

    /**
     * Starts a duplicate on another thread. Ranks pair these by their number, as they are no collectives of the group.
     */
    CompletableFuture<Communicator> startDuplicate() {
        int tag;
        synchronized (running) {
            tag = - ++backgroundDuplicates;
        }
        int[] all = IntStream.range(0, size).toArray();
        return CompletableFuture.supplyAsync(() -> subgroup(all, tag), Thread::startVirtualThread);
    }

    /** Returns a communicator of some ranks, which alone call this. */
    Communicator subgroup(int[] ranks, int tag) {
        List<Integer> list = Arrays.stream(ranks).boxed().toList();
        return session.open(
                MPIException.translating(() -> group.subgroup(list, tag)),
                Arrays.stream(ranks).map(member -> members[member]).toArray());
    }

    /** Returns this rank's part of a split, or null if its color is {@code MPI.UNDEFINED}. */
    @Nullable
    Communicator split(int color, int key) {
        if (color < 0 && color != MPI.UNDEFINED) {
            throw new MPIException(MPI.ERR_ARG, "a color must be MPI.UNDEFINED or at least 0, not " + color);
        }
        return splitByAnyColor(color, key);
    }

    @Nullable
    Communicator splitByAnyColor(int color, int key) {
        try {
            dev.ringway.Group part = group.split(color, key);
            int[] worldRanks = new int[part.size()];
            part.allGather(Buffer.of(new int[] {session.worldRank}), Buffer.of(worldRanks));
            if (color == MPI.UNDEFINED) {
                part.close();
                return null;
            }
            return session.open(part, worldRanks);
        } catch (RuntimeException e) {
            throw MPIException.of(e);
        }
    }

    /**
     * Makes a collective in one of its two forms.
     *
     * @param completion what unpacks the result
     * @return the running call, or a null request if the call was blocking
     */
    Request collective(
            boolean blocking,
            Consumer<dev.ringway.Group> blockingForm,
            Function<AsyncCollectives, dev.ringway.Request> asyncForm,
            Runnable completion) {
        try {
            if (!blocking) {
                return new Request(track(Operation.Kind.COLLECTIVE, asyncForm.apply(group.async()), () -> {
                    completion.run();
                    return new Status();
                }));
            }
            blockingForm.accept(group);
        } catch (RuntimeException e) {
            throw MPIException.of(e);
        }
        completion.run();
        return MPI.REQUEST_NULL;
    }

    /** Notes a call that has started, so that freeing the communicator or finalizing lets it end. */
    Operation track(Operation.Kind kind, dev.ringway.Request call, Supplier<Status> completion) {
        Operation operation = new Operation(kind, call, this, completion);
        synchronized (running) {
            // Many programs never wait for their sends, whose data must not pile up here.
            while (!running.isEmpty() && isEndedSend(running.iterator().next())) {
                running.remove(running.iterator().next());
            }
            if (running.size() >= sweepSize) {
                running.removeIf(Communicator::isEndedSend);
                sweepSize = Math.max(MIN_SWEEP_SIZE, 2 * running.size());
            }
            running.add(operation);
        }
        return operation;
    }

    private static boolean isEndedSend(Operation operation) {
        return (operation.kind == Operation.Kind.SEND || operation.kind == Operation.Kind.BUFFERED_SEND)
                && requireNonNull(operation.call).isDone();
    }

    void forget(Operation operation) {
        boolean last;
        synchronized (running) {
            last = running.remove(operation) && freed && running.isEmpty();
        }
        if (last) {
            session.close(this);
        }
    }

    List<Operation> running() {
        synchronized (running) {
            return List.copyOf(running);
        }
    }

    /** Closes the group as soon as no call is running on it. */
    void free() {
        boolean idle;
        synchronized (running) {
            freed = true;
            running.removeIf(Communicator::isEndedSend);
            idle = running.isEmpty();
        }
        if (idle) {
            session.close(this);
        }
    }
}
