package dev.ringway;

import dev.ringway.internal.bootstrap.Bootstrap;
import dev.ringway.internal.bootstrap.LocalRanks;
import dev.ringway.internal.group.LiveGroup;
import dev.ringway.spi.DeviceStream;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One rank's membership of a group of ranks that communicate.
 *
 * {@snippet :
 * try (Group world = Group.join()) {
 *     float[] gradient = {world.rank(), 1};
 *     world.allReduce(Buffer.of(gradient), ReduceOp.AVERAGE);
 * }
 * }
 *
 * <p>Any thread may send and receive at any time. Collectives take one caller at a time: a second gets {@link IllegalStateException}, as does any call after
 * {@link #close}. Any thread may {@link #abort} or close it. Interrupting a waiting caller aborts the group. Once a call
 * has thrown, nothing touches its buffers.
 */
public sealed interface Group extends Collectives, AutoCloseable permits LiveGroup {
    /**
     * Lets a receive or probe match a message from any rank. For a neighbour that does not exist, use {@link #NO_PEER},
     * not -1.
     */
    int ANY_SOURCE = -1;

    /** Lets a receive or probe match a message with any tag. */
    int ANY_TAG = -1;

    /**
     * Stands for a peer that does not exist, as at the edge of a grid. A send to it does nothing. A receive from it
     * ends at once, leaves its buffer alone, and has a count of 0.
     */
    int NO_PEER = Integer.MIN_VALUE;

    /**
     * What a rank does in a group.
     *
     * @param <E> what it may throw
     */
    @FunctionalInterface
    interface Body<E extends Exception> {
        /**
         * Does the rank's work.
         *
         * @param group the group
         * @throws E if it fails
         */
        void run(Group group) throws E;
    }

    /**
     * Joins the job, runs a body and closes the group. If the body throws, the group is aborted first, so that every
     * other rank fails at once with that cause. With try-with-resources they would see only that this rank has left.
     *
     * @param <E> what the body may throw
     * @param body what this rank does
     * @throws E what the body threw
     */
    static <E extends Exception> void run(Body<E> body) throws E {
        run(GroupConfig.fromEnvironment(), body);
    }

    /**
     * Does as {@link #run(Body)} does, with given settings.
     *
     * @param <E> what the body may throw
     * @param config the settings
     * @param body what this rank does
     * @throws E what the body threw
     */
    static <E extends Exception> void run(GroupConfig config, Body<E> body) throws E {
        try (Group group = join(config)) {
            try {
                body.run(group);
            } catch (Throwable e) {
                group.abort(e);
                throw e;
            }
        }
    }

    /**
     * {@return the group of all ranks that the launcher started, or a group of one without a launcher} With {@code
     * RINGWAY_LATE=true} it is the group that a running job's {@link #grow} makes.
     */
    static Group join() {
        return join(GroupConfig.fromEnvironment());
    }

    /**
     * {@return the group of all ranks of a job, once they have all joined}
     *
     * @param config the settings
     * @throws IllegalArgumentException if a setting is malformed, missing or contradicts another
     * @throws CollectiveException if the ranks do not meet
     */
    static Group join(GroupConfig config) {
        return Bootstrap.join(config.settings(), config.rendezvous(), config.observer());
    }

    /**
     * Runs ranks as threads of this JVM and waits for them. If one throws, the group is aborted and that first failure
     * is thrown here.
     *
     * @param size the number of ranks
     * @param body what each rank does
     */
    static void runLocal(int size, Consumer<Group> body) {
        runLocal(size, GroupConfig.fromEnvironment(), body);
    }

    /**
     * Runs ranks as threads of this JVM, as {@link #runLocal(int, Consumer)} does, with given settings.
     *
     * @param size the number of ranks
     * @param config the settings; those that name a rank or a launcher are ignored
     * @param body what each rank does
     */
    static void runLocal(int size, GroupConfig config, Consumer<Group> body) {
        LocalRanks.run(size, config, body);
    }

    /** {@return this rank's number, from 0} */
    int rank();

    /** {@return the number of ranks} */
    int size();

    /** {@return this rank's number among the group's ranks on its host} */
    int localRank();

    /** {@return the number of the group's ranks on this host} */
    int localSize();

    /** {@return the name of the back end that serves host buffers, such as {@code engine}} */
    String backend();

    /**
     * {@return zeroed host memory that ranks on this host read without a copy} The call is local. The memory lives
     * until the buffer is closed, or until this group and all that descend from the same join are.
     *
     * @param type the type of the elements
     * @param count their number
     */
    Buffer allocate(DataType type, long count);

    /**
     * {@return the reduction of one number from each rank}
     *
     * @param value this rank's number
     * @param op how to combine them
     */
    double allReduce(double value, ReduceOp op);

    /**
     * {@return the reduction of one integer from each rank}
     *
     * @param value this rank's integer
     * @param op how to combine them
     */
    long allReduce(long value, ReduceOp op);

    /**
     * {@return the root's bytes, whose length the others need not know}
     *
     * @param bytes on the root, the bytes
     * @param root the rank that has them
     */
    byte[] broadcastBytes(byte @Nullable [] bytes, int root);

    /**
     * {@return every rank's bytes in rank order, whatever their lengths}
     *
     * @param bytes this rank's bytes
     */
    List<byte[]> allGatherBytes(byte[] bytes);

    /**
     * {@return on the root, every rank's bytes in rank order, whatever their lengths; elsewhere an empty list}
     *
     * @param bytes this rank's bytes
     * @param root the rank that gets them
     */
    List<byte[]> gatherBytes(byte[] bytes, int root);

    /**
     * {@return the bytes that the root has for this rank, whose length it need not know}
     *
     * @param parts on the root, an array for each rank
     * @param root the rank that has them
     */
    byte[] scatterBytes(@Nullable List<byte[]> parts, int root);

    /**
     * {@return the bytes that each rank has for this one, in rank order, whatever their lengths}
     *
     * @param parts an array for each rank
     */
    List<byte[]> allToAllBytes(List<byte[]> parts);

    /**
     * Sends bytes, as {@link #send} does.
     *
     * @param bytes the message
     * @param peer the receiver
     * @param tag any number from 0
     */
    default void sendBytes(byte[] bytes, int peer, int tag) {
        send(Buffer.of(bytes), peer, tag);
    }

    /**
     * {@return the first message that matches, which must be of bytes and may have any length}
     *
     * @param peer the sender, or {@link #ANY_SOURCE}
     * @param tag the tag, or {@link #ANY_TAG}
     */
    Message receiveBytes(int peer, int tag);

    /**
     * Receives the first message that matches. One that is longer than the buffer, or of another type, is a
     * {@code MISMATCH}.
     *
     * @param data where the elements go; a shorter message leaves the rest alone
     * @param peer the sender, or {@link #ANY_SOURCE}
     * @param tag the tag, or {@link #ANY_TAG}
     * @return what was received
     */
    Status receive(Buffer data, int peer, int tag);

    /**
     * Sends and receives at once, so that ranks which send to each other cannot deadlock.
     *
     * @param in the elements to send
     * @param destination the rank to send to
     * @param sendTag the tag to send with
     * @param out where received elements go, apart from {@code in}
     * @param source the rank to receive from, or {@link #ANY_SOURCE}
     * @param receiveTag the tag to receive, or {@link #ANY_TAG}
     * @return what was received
     */
    Status sendReceive(Buffer in, int destination, int sendTag, Buffer out, int source, int receiveTag);

    /**
     * {@return the first message that matches, once there is one, without receiving it}
     *
     * @param peer the sender, or {@link #ANY_SOURCE}
     * @param tag the tag, or {@link #ANY_TAG}
     */
    Status probe(int peer, int tag);

    /**
     * {@return the first message that matches if one has arrived, without receiving it and without waiting}
     *
     * @param peer the sender, or {@link #ANY_SOURCE}
     * @param tag the tag, or {@link #ANY_TAG}
     */
    Optional<Status> tryProbe(int peer, int tag);

    /** {@return the same calls in a form that returns at once} */
    AsyncCollectives async();

    /**
     * {@return the calls on device buffers in a form that is ordered on a GPU stream}
     *
     * @param stream a stream of the {@code gpu} module
     */
    StreamCollectives on(DeviceStream stream);

    /**
     * {@return a window in host memory, with zeroed elements on each rank} Every rank calls it.
     *
     * @param type the type of the elements
     * @param count their number on each rank
     * @throws IllegalArgumentException on every rank, if any lacks the memory
     */
    Window window(DataType type, long count);

    /**
     * Divides the ranks into new groups. Every rank calls it.
     *
     * @param color ranks with the same color form a group
     * @param key orders the ranks of the new group; ties keep their present order
     * @return this rank's new group, which outlives this one
     */
    Group split(int color, int key);

    /** {@return a new group of the same ranks, whose calls are independent of this one's} Every rank calls it. */
    Group duplicate();

    /**
     * {@return a new group of some ranks, which outlives this one} Only those ranks call it, with the same arguments.
     *
     * @param ranks ranks of this group, in their new order
     * @param tag any number, which tells apart calls for the same ranks that several threads make at once
     */
    Group subgroup(List<Integer> ranks, int tag);

    /**
     * {@return a new group of the ranks that are left, in their present order} Every survivor of a failure calls it, or
     * closes this group to drop out. It outlives this group.
     *
     * @throws CollectiveException if the others have given this rank up, or if it may be in a cut-off minority
     */
    Group shrink();

    /**
     * {@return a new group of these ranks, which keep their numbers, and then the late ranks that wait now} Every rank
     * calls it. With nobody waiting the new group has the same size. This group stays usable, and a late rank that
     * fails before it is admitted is left out.
     */
    Group grow();

    /**
     * {@return whether every survivor gave true, which is the same on each} Every survivor calls it, or closes this
     * group. It works on a group that has failed too, so ranks can settle whether an earlier call ended well on all. A
     * rank that calls {@link #shrink} instead counts as false.
     *
     * @param value this rank's value
     * @throws CollectiveException if the others have given this rank up, if it may be in a cut-off minority, or if
     *     another rank is in a different call
     */
    boolean agree(boolean value);

    /**
     * {@return a mark that begins now, for a profile to show} It concerns this rank alone, sends nothing, and may be
     * made by any thread. With no profile running it reads no clock.
     *
     * @param name what the profile calls it, in 1 to 200 characters
     */
    Mark mark(String name);

    /**
     * Fails the group on every rank with {@code ABORTED}, without waiting. Does nothing if it has failed or is closed.
     *
     * @param cause why; the other ranks see its text
     */
    void abort(Throwable cause);

    /**
     * Leaves the group, without waiting for the other ranks. Background calls get five seconds to end, after which
     * receives that no message has matched are cancelled, and any other call aborts the group. Closing twice is
     * harmless.
     */
    @Override
    void close();
}
