/** Ringway's settings, and the user's token. */
@NullMarked
package dev.ringway.internal.config;

import org.jspecify.annotations.NullMarked;
