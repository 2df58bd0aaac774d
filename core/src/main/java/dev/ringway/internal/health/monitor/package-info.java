/**
 * One rank's view of a group's health: the start-up barrier, stalls and deadlocks, the spreading of failures, and the
 * agreement on survivors.
 */
@NullMarked
package dev.ringway.internal.health.monitor;

import org.jspecify.annotations.NullMarked;
