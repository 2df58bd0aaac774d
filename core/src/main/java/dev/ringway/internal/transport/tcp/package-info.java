/** Lanes over TCP. */
@NullMarked
package dev.ringway.internal.transport.tcp;

import org.jspecify.annotations.NullMarked;
