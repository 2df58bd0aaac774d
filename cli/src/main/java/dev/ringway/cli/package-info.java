/** The {@code ringway} command: one class for each subcommand. */
@NullMarked
package dev.ringway.cli;

import org.jspecify.annotations.NullMarked;
