/** Lanes over TCP, between ranks on any hosts. */
@NullMarked
package dev.ringway.internal.transport.tcp;

import org.jspecify.annotations.NullMarked;
