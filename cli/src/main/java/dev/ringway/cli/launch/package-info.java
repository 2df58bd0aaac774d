/** Starts ranks as processes, relays their output, and ensures that none outlives the launcher. */
@NullMarked
package dev.ringway.cli.launch;

import org.jspecify.annotations.NullMarked;
