/** Ringway's API. Start at {@link dev.ringway.Group}. */
@NullMarked
package dev.ringway;

import org.jspecify.annotations.NullMarked;
