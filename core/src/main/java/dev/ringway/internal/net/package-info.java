/** Sockets for control traffic: one selector thread, addresses, the token handshake and a bounded binary encoding. */
@NullMarked
package dev.ringway.internal.net;

import org.jspecify.annotations.NullMarked;
