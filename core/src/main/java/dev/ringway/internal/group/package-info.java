/** Implements {@code Group}: checks, numbers and records each call, and drives it through a back end until it ends. */
@NullMarked
package dev.ringway.internal.group;

import org.jspecify.annotations.NullMarked;
