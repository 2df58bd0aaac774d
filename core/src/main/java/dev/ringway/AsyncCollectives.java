package dev.ringway;

import dev.ringway.internal.group.AsyncView;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A group's calls in a form that checks the arguments and returns at once. They progress without being polled.
 *
 * <p>Collectives run in the order of the calls, blocking ones included. Point-to-point calls are independent of them
 * and of each other. Another thread works on the buffers, so memory from a confined arena is refused. A group's first
 * collective on device buffers sets up the GPU's library, and so returns only when every rank has come to it.
 */
public sealed interface AsyncCollectives permits AsyncView {
    /**
     * Starts {@link Collectives#allReduce(Buffer, ReduceOp)}.
     *
     * @param data this rank's elements, and then the result
     * @param op how to combine them
     * @return the running call
     */
    default Request allReduce(Buffer data, ReduceOp op) {
        return allReduce(data, data, op);
    }

    /**
     * Starts {@link Collectives#allReduce(Buffer, Buffer, ReduceOp)}.
     *
     * @param in this rank's elements
     * @param out the result; {@code in} for in place
     * @param op how to combine them
     * @return the running call
     */
    Request allReduce(Buffer in, Buffer out, ReduceOp op);

    /**
     * Starts {@link Collectives#allReduce(Buffer, Buffer, ReduceOp, Buffer)}.
     *
     * @param in this rank's elements
     * @param out the result; {@code in} for in place
     * @param op how to combine them
     * @param bias what this rank's result is combined with
     * @return the running call
     */
    Request allReduce(Buffer in, Buffer out, ReduceOp op, Buffer bias);

    /**
     * Starts {@link Collectives#allReduce(List, ReduceOp)}.
     *
     * @param buffers this rank's elements, and then the results; the list itself may change once this returns
     * @param op how to combine them
     * @return the running call
     */
    Request allReduce(List<? extends Buffer> buffers, ReduceOp op);

    /**
     * Starts {@link Collectives#reduce(Buffer, Buffer, ReduceOp, int)}.
     *
     * @param in this rank's elements
     * @param out on the root, the result; {@code in} for in place
     * @param op how to combine them
     * @param root the rank that gets the result
     * @return the running call
     */
    Request reduce(Buffer in, @Nullable Buffer out, ReduceOp op, int root);

    /**
     * Starts {@link Collectives#broadcast(Buffer, int)}.
     *
     * @param data the source on the root, and the destination elsewhere
     * @param root the rank that has the elements
     * @return the running call
     */
    Request broadcast(Buffer data, int root);

    /**
     * Starts {@link Collectives#broadcast(List, int)}.
     *
     * @param buffers the sources on the root, and the destinations elsewhere
     * @param root the rank that has the elements
     * @return the running call
     */
    Request broadcast(List<? extends Buffer> buffers, int root);

    /**
     * Starts {@link Collectives#allGather(Buffer, Buffer)}.
     *
     * @param in this rank's elements; its own block of {@code out} for in place
     * @param out a block from each rank
     * @return the running call
     */
    Request allGather(Buffer in, Buffer out);

    /**
     * Starts {@link Collectives#allGather(Buffer, Buffer, Blocks)}.
     *
     * @param in this rank's elements; its own block of {@code out} for in place
     * @param out a block from each rank
     * @param outBlocks the blocks of {@code out}, with the same counts on every rank
     * @return the running call
     */
    Request allGather(Buffer in, Buffer out, Blocks outBlocks);

    /**
     * Starts {@link Collectives#gather(Buffer, Buffer, int)}.
     *
     * @param in this rank's elements; the root's own block of {@code out} for in place
     * @param out on the root, a block from each rank
     * @param root the rank that gets the blocks
     * @return the running call
     */
    Request gather(Buffer in, @Nullable Buffer out, int root);

    /**
     * Starts {@link Collectives#gather(Buffer, Buffer, Blocks, int)}.
     *
     * @param in this rank's elements; the root's own block of {@code out} for in place
     * @param out on the root, a block from each rank
     * @param outBlocks on the root, the blocks of {@code out}
     * @param root the rank that gets the blocks
     * @return the running call
     */
    Request gather(Buffer in, @Nullable Buffer out, @Nullable Blocks outBlocks, int root);

    /**
     * Starts {@link Collectives#scatter(Buffer, Buffer, int)}.
     *
     * @param in on the root, a block for each rank
     * @param out this rank's block; the root's own block of {@code in} for in place
     * @param root the rank that has the blocks
     * @return the running call
     */
    Request scatter(@Nullable Buffer in, Buffer out, int root);

    /**
     * Starts {@link Collectives#scatter(Buffer, Blocks, Buffer, int)}.
     *
     * @param in on the root, a block for each rank
     * @param inBlocks on the root, the blocks of {@code in}
     * @param out this rank's block; the root's own block of {@code in} for in place
     * @param root the rank that has the blocks
     * @return the running call
     */
    Request scatter(@Nullable Buffer in, @Nullable Blocks inBlocks, Buffer out, int root);

    /**
     * Starts {@link Collectives#reduceScatter(Buffer, Buffer, ReduceOp)}.
     *
     * @param in a block for each rank
     * @param out this rank's block of the result; its own block of {@code in} for in place
     * @param op how to combine the elements
     * @return the running call
     */
    Request reduceScatter(Buffer in, Buffer out, ReduceOp op);

    /**
     * Starts {@link Collectives#reduceScatter(Buffer, Blocks, Buffer, ReduceOp)}.
     *
     * @param in a block for each rank
     * @param inBlocks the blocks of {@code in}, with the same counts on every rank
     * @param out this rank's block of the result; its own block of {@code in} for in place
     * @param op how to combine the elements
     * @return the running call
     */
    Request reduceScatter(Buffer in, Blocks inBlocks, Buffer out, ReduceOp op);

    /**
     * Starts {@link Collectives#allToAll(Buffer, Buffer)}.
     *
     * @param in a block for each rank
     * @param out a block from each rank; {@code in} for in place
     * @return the running call
     */
    Request allToAll(Buffer in, Buffer out);

    /**
     * Starts {@link Collectives#allToAll(Buffer, Blocks, Buffer, Blocks)}.
     *
     * @param in a block for each rank
     * @param inBlocks the blocks of {@code in}
     * @param out a block from each rank; {@code in}, with equal {@code Blocks}, for in place
     * @param outBlocks the blocks of {@code out}, each as long as the one that its rank sends here
     * @return the running call
     */
    Request allToAll(Buffer in, Blocks inBlocks, Buffer out, Blocks outBlocks);

    /**
     * Starts {@link Collectives#scan(Buffer, Buffer, ReduceOp)}.
     *
     * @param in this rank's elements
     * @param out the result; {@code in} for in place
     * @param op how to combine them
     * @return the running call
     */
    Request scan(Buffer in, Buffer out, ReduceOp op);

    /**
     * Starts {@link Collectives#exclusiveScan(Buffer, Buffer, ReduceOp)}.
     *
     * @param in this rank's elements
     * @param out the result; {@code in} for in place
     * @param op how to combine them
     * @return the running call
     */
    Request exclusiveScan(Buffer in, Buffer out, ReduceOp op);

    /**
     * Starts {@link Collectives#barrier()}.
     *
     * @return the running call
     */
    Request barrier();

    /**
     * Starts {@link Collectives#send(Buffer, int, int)}.
     *
     * @param data the elements
     * @param peer the rank to send to, which may be this one
     * @param tag any number from 0 up, by which the receiver picks the message
     * @return the running call
     */
    Request send(Buffer data, int peer, int tag);

    /**
     * Starts a send that ends only once a receive has matched it, however short it is.
     *
     * @param data the elements
     * @param peer the rank to send to, which may be this one
     * @param tag any number from 0 up, by which the receiver picks the message
     * @return the running call
     */
    Request synchronousSend(Buffer data, int peer, int tag);

    /**
     * Starts {@link Group#receive(Buffer, int, int)}.
     *
     * @param data where the elements go; a shorter message leaves the rest alone
     * @param peer the sender, or {@link Group#ANY_SOURCE}
     * @param tag the tag, or {@link Group#ANY_TAG}
     * @return the running call
     */
    ReceiveRequest receive(Buffer data, int peer, int tag);

    /**
     * Starts to receive a message of any type, and of up to 2 GiB, into a new array: {@link ReceiveRequest#bytes}.
     *
     * @param peer the sender, or {@link Group#ANY_SOURCE}
     * @param tag the tag, or {@link Group#ANY_TAG}
     * @return the running call
     */
    ReceiveRequest receive(int peer, int tag);

    /**
     * Starts {@link Group#sendReceive(Buffer, int, int, Buffer, int, int)}.
     *
     * @param in the elements to send
     * @param destination the rank to send to
     * @param sendTag the tag to send with
     * @param out where received elements go, apart from {@code in}
     * @param source the rank to receive from, or {@link Group#ANY_SOURCE}
     * @param receiveTag the tag to receive, or {@link Group#ANY_TAG}
     * @return the running call
     */
    ReceiveRequest sendReceive(Buffer in, int destination, int sendTag, Buffer out, int source, int receiveTag);
}
