package dev.ringway;

import dev.ringway.internal.group.StreamView;
import java.util.function.Consumer;

/**
 * A group's calls on device buffers, ordered on a GPU stream. Each starts after the stream's earlier work, and the
 * stream's later work sees its result. A call returns once it is queued; a failure after that is thrown by {@link
 * #synchronize}, by the stream's own, and by the group's next call.
 *
 * <p>A call that the back end cannot queue keeps its place in the stream all the same: the caller waits for the stream,
 * and then for the call. Such a call is refused while the stream is captured into a graph.
 *
 * <p>Collectives run in the order of the calls, whatever their form. So a stream-ordered call waits for earlier async
 * collectives, and a later blocking one waits for it.
 *
 * <p>A stream-ordered message is received by a stream-ordered call with the same type and count. Those from one rank to
 * another are received in the order of sending, so a tag is checked but picks nothing. Ranks that send to each other
 * use {@link #sendReceive} or {@link #batch}.
 */
public sealed interface StreamCollectives extends Collectives permits StreamView {
    /**
     * Receives the next stream-ordered message from a rank.
     *
     * @param data where the elements go, exactly as many as were sent
     * @param peer the sender
     * @param tag the tag that the message must have, or {@link Group#ANY_TAG}
     */
    void receive(Buffer data, int peer, int tag);

    /**
     * Sends and receives at once.
     *
     * @param in the elements to send
     * @param destination the rank to send to
     * @param sendTag the tag to send with
     * @param out where received elements go, apart from {@code in}
     * @param source the rank to receive from
     * @param receiveTag the tag that the message must have, or {@link Group#ANY_TAG}
     */
    void sendReceive(Buffer in, int destination, int sendTag, Buffer out, int source, int receiveTag);

    /**
     * Queues several calls as one. They run at the same time, so none may write what another uses, and every rank must
     * batch the same collectives. If {@code calls} throws, none is made.
     *
     * @param calls makes the calls on its argument, which is valid only until it returns
     */
    void batch(Consumer<StreamCollectives> calls);

    /**
     * {@return a window on the stream's GPU, with zeroed elements on each rank} Every rank calls it. The window's calls
     * are ordered on the stream, which must stay open until the window is closed.
     *
     * @param type the type of the elements
     * @param count their number on each rank
     * @throws IllegalArgumentException on every rank, if any lacks the memory
     */
    Window window(DataType type, long count);

    /**
     * Waits until the stream's work has ended and its calls are known to have succeeded.
     *
     * @throws CollectiveException if the group has failed
     */
    void synchronize();
}
