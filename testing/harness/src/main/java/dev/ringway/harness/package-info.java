/** Starts processes and finds programs for Ringway's own tests. */
@NullMarked
package dev.ringway.harness;

import org.jspecify.annotations.NullMarked;
