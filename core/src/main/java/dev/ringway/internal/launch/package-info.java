/** Reads the environment: Ringway's settings, and where a launcher has placed this process. */
@NullMarked
package dev.ringway.internal.launch;

import org.jspecify.annotations.NullMarked;
