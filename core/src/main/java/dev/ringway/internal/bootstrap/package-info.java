/**
 * Takes a process from its launcher's environment to the first group of its job. The {@code ringway} command starts
 * here too.
 */
@NullMarked
package dev.ringway.internal.bootstrap;

import org.jspecify.annotations.NullMarked;
