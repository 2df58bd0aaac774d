/** The life of one {@code ncclComm_t}: its set-up, its use under a lock, and its end. */
@NullMarked
package dev.ringway.gpu.internal.communicator;

import org.jspecify.annotations.NullMarked;
