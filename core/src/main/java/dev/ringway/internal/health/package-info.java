/**
 * What one rank knows of its group's health: failures, departures, stalls, and the agreement on who is left. It does no
 * I/O and reads no clock of its own, so the simulator runs the same code as real ranks.
 */
@NullMarked
package dev.ringway.internal.health;

import org.jspecify.annotations.NullMarked;
