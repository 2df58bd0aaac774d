/** Reads the rank, the size and the meeting point from the variables that a launcher has set. */
@NullMarked
package dev.ringway.internal.bootstrap.launcher;

import org.jspecify.annotations.NullMarked;
