/**
 * The job's members, and the control links between them that carry heartbeats and the messages of each group's monitor.
 */
@NullMarked
package dev.ringway.internal.health.control;

import org.jspecify.annotations.NullMarked;
