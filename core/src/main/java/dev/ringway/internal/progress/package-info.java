/** Drives calls to their end, on the caller's thread or a background one. All waiting for a call happens here. */
@NullMarked
package dev.ringway.internal.progress;

import org.jspecify.annotations.NullMarked;
