/**
 * What one rank knows of its group's health: failures, departures, stalls, and the agreement on who is left. It does no
 * I/O and reads no clock of its own, so the simulator runs the very code that real ranks do.
 */
@NullMarked
package dev.ringway.internal.watch;

import org.jspecify.annotations.NullMarked;
