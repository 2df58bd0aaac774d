/** The built-in back end. It runs collectives and matches point-to-point messages over lanes, and never waits. */
@NullMarked
package dev.ringway.internal.engine;

import org.jspecify.annotations.NullMarked;
