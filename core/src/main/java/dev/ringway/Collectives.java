package dev.ringway;

import dev.ringway.internal.group.CollectiveMethods;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The calls that every rank of a group makes together, in the same order and with the same type, count, root and
 * operator.
 *
 * <p>A bad argument throws {@link IllegalArgumentException} before anything is sent, and leaves the group usable. Any
 * other failure throws {@link CollectiveException}. Inputs are left intact. An input and an output must not overlap,
 * except in the way that a method calls <i>in place</i>. A buffer that is cut into blocks has one for each rank: equal
 * ones, unless a {@link Blocks} follows it. An argument that only the root needs is ignored on the other ranks.
 *
 * <p>A collective is on host buffers on every rank, or on device buffers on every rank. A blocking or async call is not
 * ordered with the work of any GPU stream: that must have ended, or use {@link Group#on}.
 */
public sealed interface Collectives permits Group, StreamCollectives, CollectiveMethods {
    /**
     * Reduces every rank's elements, in place, and gives the result to all.
     *
     * @param data this rank's elements, and then the result
     * @param op how to combine them
     */
    default void allReduce(Buffer data, ReduceOp op) {
        allReduce(data, data, op);
    }

    /**
     * Reduces every rank's elements and gives the result to all.
     *
     * @param in this rank's elements
     * @param out the result; {@code in} for in place
     * @param op how to combine them
     */
    void allReduce(Buffer in, Buffer out, ReduceOp op);

    /**
     * Reduces every rank's elements, and gives each rank the result combined with its own bias by the same operator.
     * For {@code AVERAGE} and {@code scaledSum}, the bias is added to the finished result.
     *
     * @param in this rank's elements
     * @param out the result; {@code in} for in place
     * @param op how to combine them
     * @param bias as many elements again, apart from {@code out}; they reach no other rank
     */
    void allReduce(Buffer in, Buffer out, ReduceOp op, Buffer bias);

    /**
     * Reduces several buffers in place, with the result of one {@link #allReduce(Buffer, ReduceOp)} on each. This is
     * one call, and short buffers travel together, so it is much faster than a loop.
     *
     * @param buffers buffers that do not overlap, of any types and in any memory. Their types and counts, and which of
     *     them are on a GPU, must be the same on every rank.
     * @param op how to combine the elements
     */
    void allReduce(List<? extends Buffer> buffers, ReduceOp op);

    /**
     * Reduces every rank's elements and gives the result to the root.
     *
     * @param in this rank's elements
     * @param out on the root, the result; {@code in} for in place
     * @param op how to combine them
     * @param root the rank that gets the result
     */
    void reduce(Buffer in, @Nullable Buffer out, ReduceOp op, int root);

    /**
     * Copies the root's elements to every rank.
     *
     * @param data the source on the root, and the destination elsewhere
     * @param root the rank that has the elements
     */
    void broadcast(Buffer data, int root);

    /**
     * Copies several buffers from the root to every rank, in one call.
     *
     * @param buffers the sources on the root and the destinations elsewhere, as for {@link #allReduce(List, ReduceOp)}
     * @param root the rank that has the elements
     */
    void broadcast(List<? extends Buffer> buffers, int root);

    /**
     * Gives every rank's elements to all.
     *
     * @param in this rank's elements; its own block of {@code out} for in place
     * @param out a block from each rank
     */
    void allGather(Buffer in, Buffer out);

    /**
     * Gives every rank's elements to all, in uneven blocks.
     *
     * @param in this rank's elements; its own block of {@code out} for in place
     * @param out a block from each rank
     * @param outBlocks the blocks of {@code out}, with the same counts on every rank
     */
    void allGather(Buffer in, Buffer out, Blocks outBlocks);

    /**
     * Gives every rank's elements to the root.
     *
     * @param in this rank's elements; the root's own block of {@code out} for in place
     * @param out on the root, a block from each rank
     * @param root the rank that gets the blocks
     */
    void gather(Buffer in, @Nullable Buffer out, int root);

    /**
     * Gives every rank's elements to the root, in uneven blocks.
     *
     * @param in this rank's elements; the root's own block of {@code out} for in place
     * @param out on the root, a block from each rank
     * @param outBlocks on the root, the blocks of {@code out}
     * @param root the rank that gets the blocks
     */
    void gather(Buffer in, @Nullable Buffer out, @Nullable Blocks outBlocks, int root);

    /**
     * Gives each rank its block of the root's elements.
     *
     * @param in on the root, a block for each rank
     * @param out this rank's block; the root's own block of {@code in} for in place
     * @param root the rank that has the blocks
     */
    void scatter(@Nullable Buffer in, Buffer out, int root);

    /**
     * Gives each rank its uneven block of the root's elements.
     *
     * @param in on the root, a block for each rank
     * @param inBlocks on the root, the blocks of {@code in}
     * @param out this rank's block; the root's own block of {@code in} for in place
     * @param root the rank that has the blocks
     */
    void scatter(@Nullable Buffer in, @Nullable Blocks inBlocks, Buffer out, int root);

    /**
     * Reduces every rank's elements and gives each rank its block of the result.
     *
     * @param in a block for each rank
     * @param out this rank's block of the result; its own block of {@code in} for in place
     * @param op how to combine the elements
     */
    void reduceScatter(Buffer in, Buffer out, ReduceOp op);

    /**
     * Reduces every rank's elements and gives each rank its uneven block of the result.
     *
     * @param in a block for each rank
     * @param inBlocks the blocks of {@code in}, with the same counts on every rank
     * @param out this rank's block of the result; its own block of {@code in} for in place
     * @param op how to combine the elements
     */
    void reduceScatter(Buffer in, Blocks inBlocks, Buffer out, ReduceOp op);

    /**
     * Sends a block to each rank and receives a block from each.
     *
     * @param in a block for each rank
     * @param out a block from each rank; {@code in} for in place
     */
    void allToAll(Buffer in, Buffer out);

    /**
     * Sends an uneven block to each rank and receives an uneven block from each.
     *
     * @param in a block for each rank
     * @param inBlocks the blocks of {@code in}
     * @param out a block from each rank; {@code in}, with equal {@code Blocks}, for in place
     * @param outBlocks the blocks of {@code out}, each as long as the one that its rank sends here
     */
    void allToAll(Buffer in, Blocks inBlocks, Buffer out, Blocks outBlocks);

    /**
     * Gives each rank the reduction of the ranks up to and including itself.
     *
     * @param in this rank's elements
     * @param out the result; {@code in} for in place
     * @param op how to combine them
     */
    void scan(Buffer in, Buffer out, ReduceOp op);

    /**
     * Gives each rank the reduction of the ranks below it. Rank 0 gets the operator's identity, such as 0 for a sum;
     * with a user-defined operator its output is left as it was.
     *
     * @param in this rank's elements
     * @param out the result; {@code in} for in place
     * @param op how to combine them
     */
    void exclusiveScan(Buffer in, Buffer out, ReduceOp op);

    /** Waits until every rank has called it. */
    void barrier();

    /**
     * Sends a message. Messages from one rank to another are matched in the order of sending. A message above the eager
     * limit, 64 KiB by default, waits for its receive, so ranks that send to each other use {@link Group#sendReceive}.
     *
     * @param data the elements
     * @param peer the rank to send to, which may be this one
     * @param tag any number from 0 up, by which the receiver picks the message
     */
    void send(Buffer data, int peer, int tag);
}
