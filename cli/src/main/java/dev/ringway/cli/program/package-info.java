/** Works out the command line of a rank's JVM from what the user typed. */
@NullMarked
package dev.ringway.cli.program;

import org.jspecify.annotations.NullMarked;
