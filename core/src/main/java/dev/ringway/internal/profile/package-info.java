/**
 * Finds out where a job's time goes. One rank polls the others for their traced calls, puts them on its own clock, and
 * matches each collective's slices. That gives the trace of {@code RINGWAY_PROFILE}, and the stragglers that it and
 * {@code ringway status} name.
 */
@NullMarked
package dev.ringway.internal.profile;

import org.jspecify.annotations.NullMarked;
