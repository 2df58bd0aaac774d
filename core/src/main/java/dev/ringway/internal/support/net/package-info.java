/** Sockets for control traffic: one selector thread, the token handshake and a bounded binary encoding. */
@NullMarked
package dev.ringway.internal.support.net;

import org.jspecify.annotations.NullMarked;
