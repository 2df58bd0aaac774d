/** Lanes through shared memory, between ranks on one host. */
@NullMarked
package dev.ringway.internal.transport.shm;

import org.jspecify.annotations.NullMarked;
