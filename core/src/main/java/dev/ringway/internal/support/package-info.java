/**
 * Small tools that every layer and module uses: the log, deadlines, back-off, this host's identity, and the reading of
 * variables.
 */
@NullMarked
package dev.ringway.internal.support;

import org.jspecify.annotations.NullMarked;
