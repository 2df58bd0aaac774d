/**
 * One-way, ordered connections over libfabric's unconnected endpoints, for the engine and the NCCL plugin alike.
 *
 * <p>Two kinds of traffic pass. <i>Control packets</i> are untagged messages into buffers that are always posted: they
 * open and close connections, grant credits, carry short <i>eager</i> messages, and prove that a peer lives.
 * <i>Pieces</i> go straight from the sender's buffer to the receiver's, as tagged messages or as writes, and only once
 * the receiver has granted them. So no tagged message is ever unexpected, which some providers cannot bear, and nothing
 * relies on the order of delivery.
 *
 * <p>Everything that belongs to an {@link dev.ringway.ofi.connection.Endpoint} is guarded by its monitor. Public
 * methods take it, and any thread may call them. Sending, receiving and polling allocate nothing.
 */
@NullMarked
package dev.ringway.ofi.connection;

import org.jspecify.annotations.NullMarked;
