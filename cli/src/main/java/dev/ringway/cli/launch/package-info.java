/** Starts ranks as processes, relays their output, and sees to it that none outlives the launcher. */
@NullMarked
package dev.ringway.cli.launch;

import org.jspecify.annotations.NullMarked;
