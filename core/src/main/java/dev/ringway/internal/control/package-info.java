/** A rank's connections to the others: who is alive, notices between monitors, and the setting up of lanes. */
@NullMarked
package dev.ringway.internal.control;

import org.jspecify.annotations.NullMarked;
